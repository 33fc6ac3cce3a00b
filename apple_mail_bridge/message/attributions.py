"""Find the lines with which mail programs introduce a quotation, by their shape."""

import re
from collections.abc import Iterator

from apple_mail_bridge.message.said_before import Line

_FIELD = re.compile(r"\*?[^\W\d][^:：\d]{0,24}[:：](?!//)")
_RULE = re.compile(r"[-_=—]{2,}[^-_=—]{0,60}[-_=—]{2,}$")
_TIME = re.compile(r"\d[:.h]\d\d")
_DAY = re.compile(r"(?<!\d)(?:19|20|25)\d\d(?!\d)|\d[/.-]\d\d?[/.-]\d\d")
_ADDRESS = re.compile(r"\w@\w")
# Only for attributions too bare to be told by their shape, such as "Ana wrote:".
_WROTE = re.compile(
    r"(?:wrote|writes|schrieb|écrit|escribió|scritto|escreveu|schreef|skrev|写道)\b"
)
_MAX_ATTRIBUTION_CHARS = 250
_MAX_BLOCK_LINES = 40
_MIN_FIELDS = 3


def introductions(lines: list[Line]) -> Iterator[tuple[range, int]]:
    """The lines of each attribution or header block, and the first worded line after it."""
    following = [len(lines)] * (len(lines) + 1)
    for i in reversed(range(len(lines))):
        following[i] = i if lines[i].words else following[i + 1]
    i = 0
    while i < len(lines):
        found = lines[i].content and (_header_block(lines, i) or _attribution(lines, i))
        if found and following[found.stop] < len(lines):
            yield _with_rule_above(lines, found), following[found.stop]
        i = found.stop if found else i + 1


def _header_block(lines: list[Line], start: int) -> range | None:
    """From, Sent, To and Subject in any language: labelled lines, one of which gives a date."""
    if not _FIELD.match(lines[start].content):
        return None
    fields, end = 0, start
    for i in range(start, min(start + _MAX_BLOCK_LINES, len(lines))):
        line = lines[i]
        if not line.content or line.depth != lines[start].depth:
            break
        if fields >= _MIN_FIELDS and line.opens_a_message:
            break
        if _FIELD.match(line.content):
            fields, end = fields + 1, i + 1
        elif not line.is_known or fields < _MIN_FIELDS:
            # A wrapped list of recipients belongs to the block; other text ends it.
            if not (_ADDRESS.search(line.content) or ";" in line.content):
                break
            end = i + 1
    text = " ".join(line.content for line in lines[start:end])
    is_dated = _DAY.search(text) and (_TIME.search(text) or _ADDRESS.search(text))
    return range(start, end) if fields >= _MIN_FIELDS and is_dated else None


def _attribution(lines: list[Line], start: int) -> range | None:
    text = lines[start].content
    if len(text) > _MAX_ATTRIBUTION_CHARS:
        return None
    if _is_attribution(text):
        return range(start, start + 1)
    if start + 1 < len(lines) and _DAY.search(text) and not text.endswith((".", "!", "?", "。")):
        rest = lines[start + 1]
        is_wrapped = rest.depth == lines[start].depth and not _DAY.search(rest.content)
        if is_wrapped and len(rest.content) < 100 and _is_attribution(f"{text} {rest.content}"):
            return range(start, start + 2)
    return None


def _is_attribution(text: str) -> bool:
    if not text.rstrip("- ").endswith((":", "：", "写道")):
        return False
    has_day = bool(_DAY.search(text))
    signs = has_day + sum(bool(sign.search(text)) for sign in (_TIME, _ADDRESS, _WROTE))
    is_bare = (
        len(text.split()) <= 4 and text[0].isupper() and not text.startswith(("As ", "I ", "You "))
    )
    return signs >= 2 or (is_bare and _WROTE.search(text) is not None)


def _with_rule_above(lines: list[Line], found: range) -> range:
    """Include a line such as "-----Original Message-----"."""
    for i in range(found.start - 1, max(found.start - 3, -1), -1):
        if lines[i].content:
            return range(i, found.stop) if _RULE.match(lines[i].content) else found
    return found

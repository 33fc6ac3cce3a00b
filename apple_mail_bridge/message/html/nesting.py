"""Bound the nesting of a page before it is parsed.

The HTML parsing algorithm takes quadratic time on deep nesting and on the attributes of one tag,
and quadratic memory on formatting elements left open, which it copies into every later paragraph.
"""

import re

MAX_TAGS = 60_000
MAX_DEPTH = 256

_HARMLESS_TAG_COUNT = 4000
_HARMLESS_COPIES = 300_000
_MAX_OPEN_FORMATTING = 4
_FORMATTING = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_FORMATTING_NAMES = frozenset(_FORMATTING.split("|"))
_FORMATTING_TAG = re.compile(rf"<(?=[bcefinsuBCEFINSU]|[tT][tT])(?i:{_FORMATTING})[\s/]")
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)", re.DOTALL)
_HARMLESS_CHARS = 100_000
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_TAG_AND_SURPLUS = re.compile(rf"</?[a-zA-Z][^\s/>]*+(?:{_ATTRIBUTE}){{0,500}}+([\s/]*+[^\s/>])?")
_MAY_HIDE = re.compile(r"style|hidden|class|id|color", re.IGNORECASE)
_NEVER_NESTED = re.compile(
    "area|base|br|col|embed|hr|img|input|link|meta|source|wbr|html|head|body"
    "|a|p|li|dd|dt|tr|td|th|tbody|option|style|script|title|textarea"
)


def bounded(source: str, tag_count: int) -> tuple[str, bool]:
    """Markup that parses in linear time, and whether it had to be cut short."""
    if len(source) > _HARMLESS_CHARS:
        for tag in _TAG_AND_SURPLUS.finditer(source):
            if tag[1]:
                return _flattened(source[: tag.start()], tag_count)[0], True
    return _flattened(source, tag_count)


def _flattened(source: str, tag_count: int) -> tuple[str, bool]:
    if _is_harmless(source, tag_count):
        return source, False
    pieces: list[str] = []
    copied = 0
    open_tags: list[tuple[str, str]] = []
    depth = formatting = 0
    for count, tag in enumerate(_TAG.finditer(source)):
        if count >= MAX_TAGS or depth > 2 * MAX_DEPTH:
            return "".join(pieces) + source[copied : tag.start()], True
        name = (tag[2] or "br").lower()
        if _NEVER_NESTED.fullmatch(name):
            continue
        if tag[1]:
            recent = range(len(open_tags) - 1, max(len(open_tags) - 9, -1), -1)
            index = next((i for i in recent if open_tags[i][0] == name), None)
            if index is None:
                continue
            written = open_tags.pop(index)[1]
            step = -1
        else:
            written = name
            if depth >= MAX_DEPTH and not _MAY_HIDE.search(tag[3]):
                written = "wbr" if name in _FORMATTING_NAMES or name == "span" else "br"
            elif name in _FORMATTING_NAMES and formatting >= _MAX_OPEN_FORMATTING:
                # An unknown element keeps its attributes but is not copied.
                written = "x-inline"
            open_tags.append((name, written))
            step = 1
        depth += step * (written not in ("br", "wbr"))
        formatting += step * (written in _FORMATTING_NAMES)
        if written != name:
            pieces += [source[copied : tag.start(2)], written]
            copied = tag.end(2)
    return "".join(pieces) + source[copied:], False


def _is_harmless(source: str, tag_count: int) -> bool:
    if tag_count * tag_count // 4 <= _HARMLESS_COPIES:
        return True
    # Only formatting elements that differ in their attributes pile up.
    return (
        tag_count <= _HARMLESS_TAG_COUNT
        and len(_FORMATTING_TAG.findall(source)) * tag_count <= _HARMLESS_COPIES
    )

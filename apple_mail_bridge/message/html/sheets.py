"""Apply a page's style sheets, as a desktop window in light mode would."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from apple_mail_bridge.message.html.style import without_comments

_WINDOW_PX = 800
_MAX_DECLARATION_CHARS = 1000
# Elements times selectors that need a search of the tree.
_MATCHING_BUDGET = 300_000

_RELEVANT = re.compile(
    r"display|visib|opacity|font|color|background|overflow|position|indent|clip|transform"
    r"|height|width|left|top|white-space|margin|\\",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"([^{}]*+)(?:\{([^{}]*+)\}|([{}])|\Z)")
# Most of a newsletter's CSS, and much quicker to skip in one step than rule by rule.
_FOR_PHONES = re.compile(
    r"@media[a-z ]*+\(max-width: ?[1-7]\d\dpx\) ?\{(?:[^{}@]*+\{[^{}]*+\})*+\s*+\}"
)
_WIDTH_LIMIT = re.compile(r"(min|max)-(?:device-)?width\s*:\s*(\d{1,6})(?:\.\d+)?(r?em)?")
_OTHER_MEDIUM = re.compile(r"print|dark|speech|portrait|\bnot\b|-moz-|-ms-|yahoo")
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")
_COMPOUND = r"(?:[\w*.#-]|\[[^\[\]]*+\]|:link|:root)++"
_SUPPORTED = re.compile(rf"{_COMPOUND}(?:(?:\s*+[>+]\s*+|\s++){_COMPOUND})*+")
_DESCENDANT = re.compile(r"(?<![>+])\s++(?![>+])")


def sheet_declarations(tree: LexborHTMLParser, tag_count: int) -> dict[int, str]:
    """The declarations that reach each element, weakest first, by its `mem_id`."""
    sheets = (node for node in tree.tags("style") if _applies(node.attrs.get("media") or ""))
    css = "\n".join(node.text() for node in sheets)
    if not css:
        return {}
    rules = _remembered_rules(css) if len(css) < 50_000 else _rules(css)
    if not rules:
        return {}
    named: defaultdict[str, list[int]] = defaultdict(list)
    for node in tree.css("[class],[id]"):
        for name in {*(node.attrs.get("class") or "").lower().split()}:
            named["." + name].append(node.mem_id)
        named[f"#{node.id}".lower()].append(node.mem_id)
    searches_left = _MATCHING_BUDGET // (tag_count + 1)
    found: dict[int, str] = {}
    for selector, declarations in rules:
        matches: list[int] = []
        if _CLASS_OR_ID.fullmatch(selector):
            matches = named.get(selector.lower(), [])
        elif searches_left and all(name in named for name in _names(selector)):
            searches_left -= 1
            with suppress(SelectolaxError):
                matches = [node.mem_id for node in tree.css(selector)]
        for element in matches:
            before = found.get(element, "")[-_MAX_DECLARATION_CHARS:]
            found[element] = f"{before};{declarations}"
    return found


def _rules(css: str) -> list[tuple[str, str]]:
    """Selectors with their declarations, in rising order of specificity."""
    css = without_comments(css).replace("<!--", "").replace("-->", "")
    css = _FOR_PHONES.sub("", css)
    merged: dict[str, str] = {}
    for selectors, block in _blocks(css):
        relevant = ";".join(" ".join(d.split()) for d in block.split(";") if _RELEVANT.search(d))
        for selector in map(str.strip, selectors.split(",")) if relevant else ():
            if len(selector) < 200 and _SUPPORTED.fullmatch(selector):
                joined = f"{merged.pop(selector, '')};{relevant[-_MAX_DECLARATION_CHARS:]}"
                merged[selector] = joined[-_MAX_DECLARATION_CHARS:]
    ordered = sorted(
        merged, key=lambda s: (s.count("#"), s.count(".") + s.count("["), len(s.split()))
    )
    return [(_shortened(selector), merged[selector]) for selector in ordered]


_remembered_rules = lru_cache(maxsize=128)(_rules)


def _blocks(css: str) -> Iterator[tuple[str, str]]:
    applying = [True]
    for prelude, block, brace in _TOKEN.findall(css):
        if brace == "{":
            rule = prelude.rpartition(";")[2].strip().lower()
            is_condition = rule.startswith(("@media", "@supports", "@layer"))
            applying.append(applying[-1] and is_condition and _applies(rule))
        elif brace and len(applying) > 1:
            applying.pop()
        elif block and applying[-1]:
            yield prelude.rpartition(";")[2], block


def _applies(media: str) -> bool:
    return any(
        not _OTHER_MEDIUM.search(query)
        and all(
            (int(size) * (16 if em else 1) <= _WINDOW_PX) == (bound == "min")
            for bound, size, em in _WIDTH_LIMIT.findall(query)
        )
        for query in media.lower().split(",")
    )


def _names(selector: str) -> list[str]:
    return [] if "[" in selector else _CLASS_OR_ID.findall(selector.lower())


def _shortened(selector: str) -> str:
    """Keep one ancestor, the best named: each further one multiplies the cost of matching."""
    *ancestors, subject = _DESCENDANT.split(selector)
    if len(ancestors) < 2:
        return selector
    return f"{max(ancestors, key=lambda step: len(_CLASS_OR_ID.findall(step)))} {subject}"

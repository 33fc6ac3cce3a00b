"""A short excerpt of a body, around the first place where the query matches."""

import re

from apple_mail_bridge.query.folding import blank_ascii, spaced_words
from apple_mail_bridge.query.inflections import inflections
from apple_mail_bridge.query.matching import word_pattern
from apple_mail_bridge.query.terms import Node, wanted_words

SNIPPET_CHARS = 160
_LEAD_BYTES = 50
_WINDOW_BYTES = 120


class Snippets:
    def __init__(self, node: Node) -> None:
        wanted = [term for term in wanted_words(node) if term.field in (None, "body")]
        # The longest term is the likeliest to be the rare one that the user cares about.
        wanted.sort(key=lambda term: -sum(map(len, term.words)))
        self._patterns = [word_pattern(term) for term in wanted]
        self._needles = [
            [f" {form} ".encode() for form in inflections(term.words[0])]
            if term.form == "inflected"
            else [f" {' '.join(term.words)}{'' if term.form == 'prefix' else ' '}".encode()]
            for term in wanted
        ]

    def of(self, body: bytes) -> str:
        """`body` is UTF-8."""
        start = max(0, self._first_match(body) - _LEAD_BYTES)
        if start:
            start = body.find(b" ", start, start + _LEAD_BYTES) + 1 or start
        excerpt = body[start : start + 3 * SNIPPET_CHARS + 3].decode(errors="ignore")
        text = " ".join(excerpt[: 2 * SNIPPET_CHARS].split())
        ending = "…" if len(text) > SNIPPET_CHARS else ""
        return f"{'…' if start else ''}{text[:SNIPPET_CHARS]}{ending}"

    def _first_match(self, body: bytes) -> int:
        if not self._patterns:
            return 0
        # Most matches show without folding anything but ASCII, which is far quicker.
        blanked = b" %b " % blank_ascii(body)
        for needles in self._needles:
            for needle in needles:
                if (place := blanked.find(needle)) >= 0:
                    return place
        folded = _folded(body)
        pattern = next((pattern for pattern in self._patterns if pattern.search(folded)), None)
        return _narrowed(body, pattern) if pattern else 0


def _folded(body: bytes) -> str:
    return f" {spaced_words(body.decode(errors='ignore'))} "


def _narrowed(body: bytes, pattern: re.Pattern[str]) -> int:
    """Folding loses offsets, so halve the text until the match is cornered."""
    start, end = 0, len(body)
    while end - start > _WINDOW_BYTES:
        middle, overlap = (start + end) // 2, _WINDOW_BYTES // 3
        if pattern.search(_folded(body[start : middle + overlap])):
            end = middle + overlap
        else:
            start = middle
    return start + _LEAD_BYTES if start else 0

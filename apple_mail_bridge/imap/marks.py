"""Read, flag and junk, as the flags and keywords in which Mail keeps them on a server."""

from collections.abc import Iterable
from typing import Any

_SEEN, _FLAGGED, _JUNK, _NOT_JUNK = b"\\Seen", b"\\Flagged", b"$Junk", b"$NotJunk"
# Together they spell the colour's index.
_COLOUR_BITS = (b"$MailFlagBit0", b"$MailFlagBit1", b"$MailFlagBit2")


def marks_in(flags: Iterable[bytes]) -> dict[str, Any]:
    held = {flag.lower() for flag in flags}
    colour = sum(1 << n for n, bit in enumerate(_COLOUR_BITS) if bit.lower() in held)
    return {
        "read": _SEEN.lower() in held,
        "flag": colour if _FLAGGED.lower() in held else -1,
        "junk": _JUNK.lower() in held,
    }


def flags_for(marks: dict[str, Any]) -> dict[bytes, bool]:
    """Each flag that is concerned, and whether it must be on."""
    flags = {}
    if "read" in marks:
        flags[_SEEN] = marks["read"]
    if "flag" in marks:
        flags[_FLAGGED] = marks["flag"] >= 0
        flags |= {bit: bool(max(marks["flag"], 0) >> n & 1) for n, bit in enumerate(_COLOUR_BITS)}
    if "junk" in marks:
        flags |= {_JUNK: marks["junk"], _NOT_JUNK: not marks["junk"]}
    return flags

"""Read the parameters of Content-Type and Content-Disposition."""

import re

from apple_mail_bridge.message import charsets

# An unquoted value may hold spaces (file names do), but ends before a further `name=`.
_PARAMETER = re.compile(
    r"""[;\s]([\w*-]++)\s*+=\s*+(?:"((?:[^"\\]++|\\.)*+)"?|([^;\s]*+(?:\s++(?![\w*-]++=)[^;\s]++)*+))"""
)
_ESCAPED = re.compile(r'\\(["\\])')
_EXTENDED_NAME = re.compile(r"([\w-]+)\*(?:(\d{1,4})(\*?))?")


def parse_parameters(value: str, guess: charsets.Guess | None = None) -> dict[str, str]:
    """Values by lower-case name, with RFC 2231 pieces joined and decoded. The first one wins."""
    parameters: dict[str, str] = {}
    if "=" not in value:
        return parameters
    for name, quoted, bare in _PARAMETER.findall(value):
        text = _ESCAPED.sub(r"\1", quoted) if "\\" in quoted else quoted or bare
        parameters.setdefault(name.lower(), text)
    if "*" in value:
        parameters.update(_extended(parameters, guess))
    return parameters


def _extended(parameters: dict[str, str], guess: charsets.Guess | None) -> dict[str, str]:
    pieces: dict[str, list[tuple[int, bool, str]]] = {}
    for name, text in parameters.items():
        if found := _EXTENDED_NAME.fullmatch(name):
            is_encoded = name.endswith("*")
            pieces.setdefault(found[1], []).append((int(found[2] or 0), is_encoded, text))
    return {name: _join(sorted(found), guess) for name, found in pieces.items()}


def _join(pieces: list[tuple[int, bool, str]], guess: charsets.Guess | None) -> str:
    from urllib.parse import unquote_to_bytes

    label = ""
    number, is_encoded, first = pieces[0]
    if is_encoded and first.count("'") >= 2:
        label, _language, first = first.split("'", 2)
        pieces[0] = (number, is_encoded, first)
    data = (unquote_to_bytes(text) if encoded else text.encode() for _, encoded, text in pieces)
    return charsets.decode(b"".join(data), label, guess)

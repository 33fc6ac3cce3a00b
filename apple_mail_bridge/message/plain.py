"""Plain-text bodies."""

import re

_BLANK_LINES = re.compile(r"\n{3,}")


def unflow(text: str, *, delete_space: bool) -> str:
    """Join the lines that `format=flowed` (RFC 3676) broke."""
    paragraphs: list[tuple[int, list[str]]] = []
    is_open = False
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        is_signature_mark = content == "-- "
        if not is_open or is_signature_mark or depth != paragraphs[-1][0]:
            paragraphs.append((depth, []))
        is_open = content.endswith(" ") and not is_signature_mark
        paragraphs[-1][1].append(content[:-1] if is_open and delete_space else content)
    return "\n".join("> " * depth + "".join(pieces) for depth, pieces in paragraphs)


def tidy(text: str) -> str:
    """Drop trailing spaces and surplus blank lines."""
    text = "\n".join([line.rstrip() for line in text.split("\n")])
    return _BLANK_LINES.sub("\n\n", text).strip("\n")

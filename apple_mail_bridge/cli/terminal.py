"""Colour and columns for a terminal. A library for this would take a third of a search's time."""

import os
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_GAP = "  "
_NARROWEST = 8
_PIPED_WIDTH = 200


class Cell(NamedTuple):
    text: str
    style: str = ""


class Column(NamedTuple):
    title: str
    # What happens when the terminal is too narrow. Numbers and ids are always whole.
    fit: Literal["cut", "wrap", "whole", "number"]


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH


def styled(text: str, style: str) -> str:
    is_plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR")
    return text if is_plain or not style or not text else f"\x1b[{_CODES[style]}m{text}\x1b[0m"


def cut(text: str, most: int) -> str:
    if _cells(text) <= most:
        return text
    text = text[: most - 1]
    while _cells(text) >= most:
        text = text[:-1]
    return f"{text}…"


def table(columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
    """The lines of the heading, and then of each row."""
    heading = [Cell(column.title, "bold") for column in columns]
    widths = [max(_cells(row[i].text) for row in (heading, *rows)) for i in range(len(columns))]
    flexible = [i for i, column in enumerate(columns) if column.fit in ("cut", "wrap")]
    room = width() - len(_GAP) * (len(columns) - 1)
    while sum(widths) > room and any(widths[i] > _NARROWEST for i in flexible):
        widths[max(flexible, key=widths.__getitem__)] -= 1
    rule = styled("─" * (sum(widths) + len(_GAP) * (len(columns) - 1)), "dim")
    head, *body = (_lines(columns, widths, row) for row in (heading, *rows))
    return [[*head, rule], *body]


def _lines(columns: Sequence[Column], widths: Sequence[int], row: Sequence[Cell]) -> list[str]:
    pieces = [
        textwrap.wrap(cell.text, most) if column.fit == "wrap" else [cut(cell.text, most)]
        for column, most, cell in zip(columns, widths, row, strict=True)
    ]
    lines = []
    for place in range(max(map(len, pieces))):
        line = []
        for column, most, cell, texts in zip(columns, widths, row, pieces, strict=True):
            text = texts[place] if place < len(texts) else ""
            shown, padding = styled(text, cell.style), " " * (most - _cells(text))
            line.append(padding + shown if column.fit == "number" else shown + padding)
        lines.append(_GAP.join(line).rstrip())
    return lines


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    seen = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in seen)

"""Collect running text into lines, with the margins of quotations and lists."""

_MAX_MARGINS = 12


class Lines:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        """The text of the line being written."""
        self.bullet = ""
        """What the next line starts with, in place of its innermost margin."""
        self._lines: list[str] = []
        self._margins: list[str] = []
        self._margin = ""
        self._gap: str | None = None

    def end_line(self, *, keep_spaces: bool = False) -> bool:
        """Finish the line, and say whether it had any text."""
        if not self.pieces:
            return False
        text = "".join(self.pieces)
        self.pieces.clear()
        text = text.replace("\xa0", " ").rstrip() if keep_spaces else " ".join(text.split())
        if not text:
            return False
        if self._gap is not None and self._lines:
            self._lines.append(min(self._gap, self._margin, key=len))
        margin = self._margin
        if self.bullet:
            margin = margin.removesuffix("  ") + self.bullet
        self._lines.append(margin + text)
        self._gap, self.bullet = None, ""
        return True

    def annotate(self, note: str) -> None:
        """Add to the last text written, even if its line has ended."""
        if self.pieces or not self._lines:
            self.pieces.append(note)
        else:
            self._lines[-1] += note

    def end_paragraph(self) -> None:
        self.end_line()
        if self._gap is None or len(self._margin) < len(self._gap):
            self._gap = self._margin

    def line_break(self, *, keep_spaces: bool = False) -> None:
        if not self.end_line(keep_spaces=keep_spaces):
            self.end_paragraph()

    def indent(self, margin: str) -> None:
        self.end_line()
        self._margins.append(margin)
        self._margin = "".join(self._margins[:_MAX_MARGINS])

    def outdent(self) -> None:
        self.end_line()
        self.bullet = ""
        self._margins.pop()
        self._margin = "".join(self._margins[:_MAX_MARGINS])

    def text(self) -> str:
        self.end_line()
        return "\n".join(self._lines)

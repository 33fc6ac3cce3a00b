"""Workbooks: a line for each row, with tabs between the cells."""

import io
from collections.abc import Iterator
from datetime import datetime, time

from apple_mail_bridge.documents.packages import Package
from apple_mail_bridge.documents.results import Text, Unreadable, joined


def read(data: bytes) -> Text:
    from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

    if data.startswith(b"PK"):
        Package(data)  # Refuses one that unpacks to too much.
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise Unreadable("encrypted") from error
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]

    def lines() -> Iterator[str]:
        for name in shown:
            heading = f"\n[Sheet {name}]\n"
            for row in book.get_sheet_by_name(name).to_python():
                if line := "\t".join(map(_cell, row)).rstrip():
                    yield heading + line
                    heading = ""

    return joined(lines())._replace(hidden=len(shown) < len(book.sheet_names))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # As many digits as a spreadsheet keeps, without binary noise.
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return " ".join(str(value).split())

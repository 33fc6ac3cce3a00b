"""PDF files, by way of PDFium."""

from collections.abc import Iterator
from typing import Any

from apple_mail_bridge.documents import pictures
from apple_mail_bridge.documents.results import Picture, Text, Unreadable, joined

# PDFium puts this where a word was hyphenated at the end of a line.
_BROKEN_WORD = "\ufffe"


def read(data: bytes) -> Text:
    has_text: list[bool] = []

    def pages(document: Any) -> Iterator[str]:
        for number, page in enumerate(document, 1):
            text = page.get_textpage().get_text_range().replace(_BROKEN_WORD, "").strip()
            page.close()
            has_text.append(bool(text))
            yield f"[Page {number}]\n{text}"

    with _opened(data) as document:
        found = joined(pages(document), "\n\n")
    if not any(has_text):
        raise Unreadable("scanned")
    if blank := has_text.count(False):
        note = f"{blank} of {len(has_text)} pages have no text: they are blank or scanned."
        return found._replace(note=note)
    return found


def picture(data: bytes, page: int) -> Picture:
    with _opened(data) as document:
        chosen = document[min(page, len(document) - 1)]
        bitmap = chosen.render(scale=pictures.LONGEST_SIDE / max(chosen.get_size()))
        return pictures.fitted(bitmap.to_pil())._replace(pages=len(document))


def _opened(data: bytes) -> Any:
    import pypdfium2

    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        locked = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise Unreadable("encrypted" if error.err_code in locked else "damaged") from error

"""Reads each kind of file. Only the child process imports this."""

from collections.abc import Callable

from apple_mail_bridge.documents import calendar, mail, office, pdf, pictures, sheets
from apple_mail_bridge.documents.kinds import Kind
from apple_mail_bridge.documents.results import MAX_TEXT_CHARS, Picture, Text, Unreadable, joined
from apple_mail_bridge.message import charsets
from apple_mail_bridge.message.reader import Message
from apple_mail_bridge.message.visible import clean, clean_line, has_invisible_writing

_BINARY: dict[Kind, Callable[[bytes], Text]] = {
    "pdf": pdf.read,
    "word": office.read_document,
    "slides": office.read_slides,
    "sheet": sheets.read,
}


def text_of(data: bytes, kind: Kind, charset: str) -> Text:
    found = _BINARY[kind](data) if kind in _BINARY else _TEXTUAL[kind](data, charset)
    # A host that renders Markdown would fetch an image by itself.
    text = clean(found.text).replace("![", "! [").strip("\n").rstrip()
    if not text:
        raise Unreadable("empty")
    return Text(
        text[:MAX_TEXT_CHARS],
        found.truncated or len(text) > MAX_TEXT_CHARS,
        found.hidden or has_invisible_writing(found.text),
        found.note,
    )


def picture_of(data: bytes, kind: Kind, page: int) -> Picture:
    return pdf.picture(data, page) if kind == "pdf" else pictures.read(data, page)


def _plain(data: bytes, charset: str) -> Text:
    text = charsets.decode(data, charset)
    # Compressed or encrypted bytes decode as something too, but are full of these.
    if sum(map(text.count, "\x01\x02\x03\x04\x05\x06")) > max(2, len(text) // 100):
        raise Unreadable("damaged")
    return Text(text)


def _html(data: bytes, charset: str) -> Text:
    label = f'; charset="{clean_line(charset)}"' if charset else ""
    body = Message(f"Content-Type: text/html{label}\n\n".encode() + data).body()
    return Text(body.text, body.truncated, body.hidden)


def _rtf(data: bytes, charset: str) -> Text:
    from striprtf.striprtf import rtf_to_text

    text = rtf_to_text(charsets.decode(data, charset), errors="replace")  # type: ignore[no-untyped-call]
    # RTF writes an emoji as two surrogates.
    return Text(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _calendar(data: bytes, charset: str) -> Text:
    if events := calendar.invitations(data, charset):
        return joined(map(calendar.described, events), "\n\n")
    note = "No event could be read from it, so this is the file as written."
    return _plain(data, charset)._replace(note=note)


def _mail(data: bytes, _charset: str) -> Text:
    message = Message(data)
    body = message.body()
    return Text(mail.as_text(message, body.text, []), body.truncated, body.hidden)


_TEXTUAL: dict[Kind, Callable[[bytes, str], Text]] = {
    "text": _plain,
    "html": _html,
    "rtf": _rtf,
    "calendar": _calendar,
    "mail": _mail,
}

"""Builds well-formed messages for the demo, the tests and the benchmarks."""

import base64
import binascii
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from email.header import Header
from email.utils import format_datetime, formataddr
from urllib.parse import quote

People = str | Sequence[str]
"""One `Name <address>` or bare address, or several."""


def compose(
    *,
    sender: str = "Alice Archer <alice@sender.example>",
    to: People = "me@home.example",
    cc: People = (),
    bcc: People = (),
    subject: str = "Hello",
    body: str | None = None,
    html: str | None = None,
    date: datetime | None = None,
    message_id: str | None = None,
    reply_to_ids: Sequence[str] = (),
    headers: Mapping[str, str] | None = None,
    attachments: Sequence[tuple[str, str, bytes]] = (),
) -> bytes:
    """A message with LF line ends, as Mail stores them.

    `reply_to_ids` are the ancestors, oldest first; ids may have their brackets or not. An empty
    `sender`, `subject` or `message_id` leaves that header out. `headers` are written as given,
    and replace any of the same name. Attachments are (name, type, bytes).
    """
    if message_id is None:
        message_id = f"{uuid.uuid4().hex}@sender.example"
    date = date or datetime.now(UTC)
    ancestors = [_bracketed(ancestor) for ancestor in reply_to_ids]
    fields = {
        "From": _people(sender),
        "To": _people(to),
        "Cc": _people(cc),
        "Bcc": _people(bcc),
        "Subject": _words(subject),
        "Date": format_datetime(date if date.tzinfo else date.astimezone()),
        "Message-ID": message_id and _bracketed(message_id),
        "In-Reply-To": "".join(ancestors[-1:]),
        "References": "\n ".join(ancestors),
        "MIME-Version": "1.0",
        **(headers or {}),
    }
    texts = []
    if body is not None or html is None:
        texts.append(_text_part("plain", "Hello there.\n" if body is None else body))
    if html is not None:
        texts.append(_text_part("html", html))
    files = [_file_part(*attachment) for attachment in attachments]
    content = _multipart("mixed", [_multipart("alternative", texts), *files])
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
    return _utf8(head) + content


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")  # Tests send lone surrogates on purpose.


def _bracketed(message_id: str) -> str:
    return f"<{message_id.strip('<>')}>"


def _words(text: str) -> str:
    if text.isascii() and text.isprintable() and "=?" not in text:
        return text
    if text.isprintable():
        return Header(text, "utf-8").encode()
    # `Header` would turn control characters and line separators into spaces.
    return f"=?utf-8?b?{base64.b64encode(_utf8(text)).decode()}?="


def _people(people: People) -> str:
    written = []
    for person in [people] if isinstance(people, str) else people:
        name, _, address = person.removesuffix(">").rpartition("<")
        name = name.strip().removeprefix('"').removesuffix('"')
        if _words(name) == name and address.isascii():
            written.append(formataddr((name, address)))
        else:
            written.append(f"{_words(name)} <{address}>".lstrip())
    return ",\n ".join(written)


def _text_part(subtype: str, text: str) -> bytes:
    head = f"Content-Type: text/{subtype}; charset=utf-8\n"
    head += "Content-Transfer-Encoding: quoted-printable\n\n"
    return head.encode() + binascii.b2a_qp(_utf8(text))


def _file_part(name: str, content_type: str, data: bytes) -> bytes:
    is_simple = _words(name) == name and not {'"', "\\"} & set(name)
    value = f'="{name}"' if is_simple else f"*=utf-8''{quote(_utf8(name), safe='')}"
    head = f"Content-Type: {content_type}\nContent-Disposition: attachment; filename{value}\n"
    if content_type == "message/rfc822":  # MIME forbids encoding these.
        return f"{head}\n".encode() + data
    return f"{head}Content-Transfer-Encoding: base64\n\n".encode() + base64.encodebytes(data)


def _multipart(subtype: str, parts: list[bytes]) -> bytes:
    if len(parts) == 1:
        return parts[0]
    boundary = f"=_{uuid.uuid4().hex}"
    head = f'Content-Type: multipart/{subtype}; boundary="{boundary}"\n'.encode()
    return f"\n--{boundary}\n".encode().join([head, *parts]) + f"\n--{boundary}--\n".encode()

"""Undo a Content-Transfer-Encoding, forgiving the mistakes that senders make."""

import binascii
import re
from contextlib import suppress

from apple_mail_bridge.message.file_bytes import Source

UUENCODED = ("x-uuencode", "uuencode", "x-uue", "uue")
_BASE64_RUN = re.compile(rb"[A-Za-z0-9+/]+")
_NOT_BASE64 = bytes(c for c in range(256) if c != ord("=") and not _BASE64_RUN.match(bytes([c])))


def decode(data: bytes, encoding: str) -> bytes:
    if encoding == "quoted-printable":
        return binascii.a2b_qp(data)
    if encoding == "base64":
        return decode_base64(data)
    if encoding in UUENCODED:
        return _decode_uu(data)
    return data


def decode_base64(data: bytes) -> bytes:
    if data.find(b"=", 0, max(len(data) - 8, 0)) < 0:
        with suppress(binascii.Error):
            return binascii.a2b_base64(data)
    # Padding is missing, or several encoded pieces were joined.
    pieces = _BASE64_RUN.findall(data.translate(None, _NOT_BASE64))
    return b"".join(
        binascii.a2b_base64((piece[:-1] if len(piece) % 4 == 1 else piece) + b"==")
        for piece in pieces
    )


def decoded_size(source: Source, start: int, end: int, encoding: str) -> int:
    """The size that `decode` would give, found by counting. Exact for well-formed data."""
    size = end - start
    if encoding == "base64":
        size -= source[max(start, end - 16) : end].count(b"=")
        for space in (b"\n", b"\r", b" "):
            if source.find(space, start, end) >= 0:
                size -= source.count(space, start, end)
        return size * 3 // 4
    if encoding == "quoted-printable":
        escapes = 2 * source.count(b"=", start, end) + source.count(b"=\r", start, end)
        return max(size - escapes, 0)
    return estimated_size(size, encoding)


def estimated_size(encoded_size: int, encoding: str) -> int:
    """The likely decoded size of data that is not at hand, given lines of the usual length."""
    if encoding == "base64":
        return encoded_size * 57 // 77
    return encoded_size * 45 // 62 if encoding in UUENCODED else encoded_size


def _decode_uu(data: bytes) -> bytes:
    pieces = []
    for line in data.splitlines():
        if line and line != b"end" and not line.startswith(b"begin "):
            with suppress(binascii.Error):
                pieces.append(binascii.a2b_uu(line))
    return b"".join(pieces)

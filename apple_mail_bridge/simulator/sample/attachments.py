"""Small but real files for the sample mail."""

import struct
import zlib

_TYPES = {
    "pdf": "application/pdf",
    "png": "image/png",
    "csv": "text/csv",
    "ics": "text/calendar",
}


def make_attachment(name: str, text: str) -> tuple[str, str, bytes]:
    extension = name.rpartition(".")[2]
    data = _pdf(text) if extension == "pdf" else _png() if extension == "png" else text.encode()
    return name, _TYPES[extension], data


def _pdf(text: str) -> bytes:
    """One A4 page of Helvetica."""
    escaped = text.translate({ord(char): f"\\{char}" for char in "\\()"})
    shown = "".join(f"({line}) Tj T*\n" for line in escaped.splitlines())
    stream = f"BT /F1 11 Tf 16 TL 60 780 Td\n{shown}ET".encode("cp1252")
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R"
        b" /Resources << /Font << /F1 5 0 R >> >> >>",
        b"<< /Length %d >>\nstream\n%b\nendstream" % (len(stream), stream),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    body = b"%PDF-1.4\n"
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n"
    return body + table + trailer % (len(objects) + 1, len(body))


def _png(width: int = 96, height: int = 64) -> bytes:
    """A sunset over a sea."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    colors = [(250, 110 + 2 * y, 90) if y < 40 else (20, 130 - y, 150) for y in range(height)]
    pixels = b"".join(b"\0" + bytes(color) * width for color in colors)
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(pixels)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks

"""The parts that Mail keeps outside a .partial.emlx file."""

import io
import os
from contextlib import suppress

from apple_mail_bridge.message import transfer
from apple_mail_bridge.message.mime import Part


class DetachedParts:
    """Finds parts by number alone: no path is ever built from a name in the message."""

    def __init__(self, emlx_path: str) -> None:
        self._folder, _, name = emlx_path.rpartition("/")
        self._folder = self._folder or ("" if emlx_path.startswith("/") else ".")
        self._rowid = name.partition(".")[0]

    def describe(self, part: Part) -> tuple[str, int] | None:
        """The file's name, if it has one, and its decoded size. None if it is not on disk."""
        if entry := self._entry(part):
            size = (
                sum(map(os.path.getsize, _files(entry.path)))
                if entry.is_dir()
                else entry.stat().st_size
            )
            return entry.name, size
        with suppress(FileNotFoundError):
            size = os.path.getsize(self._encoded_path(part))
            return "", transfer.estimated_size(size, part.transfer_encoding)
        return None

    def read(self, part: Part, limit: int = -1) -> bytes | None:
        """The decoded bytes, from at most `limit` on disk. A bundle (.pages) comes zipped."""
        entry = self._entry(part)
        if entry and entry.is_dir():
            return _zipped(entry.path)
        try:
            with open(entry.path if entry else self._encoded_path(part), "rb") as file:
                data = file.read(limit)
        except FileNotFoundError:
            return None
        return data if entry else transfer.decode(data, part.transfer_encoding)

    def _entry(self, part: Part) -> os.DirEntry[str] | None:
        folder = f"{self._folder}/../Attachments/{self._rowid}/{part.number}"
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and not entry.is_symlink():
                    return entry
        return None

    def _encoded_path(self, part: Part) -> str:
        return f"{self._folder}/{self._rowid}.{part.number}.emlxpart"


def _files(bundle: str) -> list[str]:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(bundle) for name in names)
    return sorted(path for path in paths if not os.path.islink(path))


def _zipped(bundle: str) -> bytes:
    import zipfile

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for path in _files(bundle):
            archive.write(path, os.path.relpath(path, os.path.dirname(bundle)))
    return buffer.getvalue()

"""A stretch of a large file that can be searched and sliced like bytes."""

import os
import weakref
from typing import TypeAlias

_WINDOW = 1 << 20


class FileBytes:
    """Reads a window at a time. A memory map would keep every page it touched resident."""

    def __init__(self, descriptor: int, offset: int, length: int) -> None:
        self._descriptor = os.dup(descriptor)
        weakref.finalize(self, os.close, self._descriptor)
        self._offset = offset
        self._length = length
        self._window_start = 0
        self._window = b""

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, span: slice) -> bytes:
        start, end, _ = span.indices(self._length)
        return os.pread(self._descriptor, max(end - start, 0), self._offset + start)

    def find(self, needle: bytes, start: int, end: int, /) -> int:
        while start + len(needle) <= end:
            base = self._window_start
            if not base <= start <= base + len(self._window) - len(needle):
                base = self._window_start = start
                self._window = self[start : start + _WINDOW + len(needle)]
                if len(self._window) < len(needle):
                    break
            found = self._window.find(needle, start - base, end - base)
            if found >= 0:
                return base + found
            start = base + len(self._window) - len(needle) + 1
        return -1

    def count(self, needle: bytes, start: int, end: int, /) -> int:
        return sum(
            self[at : min(at + _WINDOW + len(needle) - 1, end)].count(needle)
            for at in range(start, end, _WINDOW)
        )


Source: TypeAlias = bytes | FileBytes

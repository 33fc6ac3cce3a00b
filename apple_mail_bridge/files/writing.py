"""Makes a new file, marked as having come from outside. Nothing is ever replaced."""

import os
import sys
import time
from contextlib import suppress
from itertools import count

import xattr

from apple_mail_bridge.files.names import numbered, safe_name
from apple_mail_bridge.files.places import open_regular

# Linux, where only the demo runs, keeps such attributes under `user.`.
QUARANTINE = "com.apple.quarantine" if sys.platform == "darwin" else "user.com.apple.quarantine"


def write_new(folder: int, wanted: str, data: bytes) -> tuple[str, bool]:
    """The name used, and whether it was written now: the same bytes are not saved twice."""
    safe = safe_name(wanted)
    for copy in count(1):
        name = numbered(safe, copy)
        try:
            # O_EXCL refuses a link too, even one that leads nowhere.
            descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
            break
        except FileExistsError:
            if _holds(folder, name, data):
                return name, False
    try:
        with open(descriptor, "wb") as file:
            _quarantine(descriptor)
            file.write(data)
    except BaseException:
        os.unlink(name, dir_fd=folder)
        raise
    return name, True


def _quarantine(descriptor: int) -> None:
    """Makes Gatekeeper check the file. On a Mac, one that cannot be marked is not kept."""
    mark = f"0081;{int(time.time()):x};apple-mail-bridge;"
    with suppress(*(() if sys.platform == "darwin" else (OSError,))):
        xattr.setxattr(descriptor, QUARANTINE, mark.encode())


def _holds(folder: int, name: str, data: bytes) -> bool:
    with suppress(OSError):
        if file := open_regular(folder, name):
            with file:
                return os.fstat(file.fileno()).st_size == len(data) and file.read() == data
    return False

"""The audit log: one JSON line a call, saying what was touched but never what it held."""

import errno
import json
import os
import sys
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from apple_mail_bridge.core.errors import MailError

BLOCKED = "blocked_by_allowlist"


@dataclass
class AuditEntry:
    """Holds only values that the server resolved or made, never the caller's own text."""

    operation: str
    account: str | None = None
    mailbox: str | None = None
    ids: list[str] = field(default_factory=list)
    count: int = 0
    outcome: str = "ok"


def open_log(path: Path) -> int:
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    try:
        descriptor = os.open(path, flags, 0o600)
    except FileNotFoundError:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(path, flags, 0o600)
    return descriptor


def require_room(path: Path) -> None:
    """A change that cannot be logged does not run."""
    try:
        with open(open_log(path), "ab", buffering=0) as log:
            os.write(log.fileno(), b"")
            if os.fstatvfs(log.fileno()).f_bavail == 0 and path.is_file():
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError as error:
        raise MailError(
            "unavailable",
            f"The audit log cannot be written ({error.strerror}), so nothing was done: "
            "see diagnose.",
        ) from None


def record(path: Path, entry: AuditEntry) -> None:
    """Append in one write, so that the lines of several servers never mix."""
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    line = json.dumps({"time": time, **vars(entry)}, separators=(",", ":"))
    descriptor = open_log(path)
    try:
        os.write(descriptor, f"{line}\n".encode())
    finally:
        os.close(descriptor)


def record_or_warn(path: Path, entry: AuditEntry) -> None:
    """A read goes ahead without its line; `diagnose` reports the fault."""
    try:
        record(path, entry)
    except OSError as error:
        print(f"The audit log cannot be written: {error}", file=sys.stderr)

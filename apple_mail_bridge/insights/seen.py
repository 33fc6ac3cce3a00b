"""What a briefing has already told, kept under the cursor that it gave.

No date or number can stand in for this: mail that syncs late has an old date, and a message that
is merely moved gets a new number. The files hold ids only.
"""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from apple_mail_bridge.core.errors import MailError
from apple_mail_bridge.core.ids import MessageId
from apple_mail_bridge.core.model import Envelope
from apple_mail_bridge.core.settings import Settings

KEPT_DAYS = 30
# Mail that reaches the Mac later than this after reaching the server is not looked for.
LATEST_SYNC_DAYS = 3
_DAY = 86_400


@dataclass
class Seen:
    since: int
    account_id: str | None = None
    ids: set[MessageId] = field(default_factory=set)

    def unseen(self, envelopes: list[Envelope]) -> list[Envelope]:
        """Where a message's hash is not known yet, only its own number can rule it out."""
        places = {(i.received, i.number) for i in self.ids}
        messages = {(i.received, i.check) for i in self.ids if i.check}
        return [
            e
            for e in envelopes
            if e.position not in places
            and (e.message_hash is None or MessageId.of(e)[1:] not in messages)
        ]

    def after(self, told: list[Envelope], *, is_all: bool) -> "Seen":
        since = (
            max(self.since, int(time.time()) - LATEST_SYNC_DAYS * _DAY) if is_all else self.since
        )
        ids = {i for i in (*self.ids, *map(MessageId.of, told)) if i.received >= since}
        return Seen(since, self.account_id, ids)


def _folder(settings: Settings) -> Path:
    return settings.support_folder / "briefings"


def load(settings: Settings, cursor: str) -> Seen:
    if re.fullmatch(r"b[0-9a-f]{12}", cursor := cursor.strip()):
        with suppress(FileNotFoundError, ValueError):
            since, account_id, ids = json.loads((_folder(settings) / cursor).read_bytes())
            return Seen(since, account_id, {MessageId(*values) for values in ids})
    raise MailError(
        "invalid_cursor",
        f"This is no briefing's cursor, or is over {KEPT_DAYS} days old: use since instead.",
    )


def new_cursor() -> str:
    return f"b{os.urandom(6).hex()}"


def save(settings: Settings, cursor: str, seen: Seen) -> None:
    folder = _folder(settings)
    settings.support_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / cursor).write_text(json.dumps([seen.since, seen.account_id, list(seen.ids)]), "ascii")
    expired = time.time() - KEPT_DAYS * _DAY
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            if entry.stat().st_mtime < expired:
                os.unlink(entry)

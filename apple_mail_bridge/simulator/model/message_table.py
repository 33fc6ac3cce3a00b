"""What the Envelope Index says about messages, as scripting properties."""

import sqlite3
from collections.abc import Callable
from typing import Any

from apple_mail_bridge.simulator.model.objects import date_value
from apple_mail_bridge.store import layout

_SENDER = """(SELECT iif(comment = '', address, iif(comment GLOB '*[,;:<>@"]*',
    '"' || replace(comment, '"', '\\"') || '"', comment) || ' <' || address || '>')
    FROM addresses WHERE ROWID = m.sender)"""
_SUBJECT = "(SELECT subject FROM subjects WHERE ROWID = m.subject)"
_MESSAGE_ID = "(SELECT message_id_header FROM message_global_data WHERE ROWID = global_message_id)"

_Column = tuple[str, Callable[[Any], object] | None]
_COLUMNS: dict[str, _Column] = {
    "id": ("m.ROWID", None),
    "subject": (f"coalesce(subject_prefix, '') || {_SUBJECT}", None),
    "sender": (f"coalesce({_SENDER}, '')", None),
    "dateReceived": ("date_received", date_value),
    "dateSent": ("date_sent", date_value),
    "messageSize": ("size", None),
    "readStatus": ("read", bool),
    "flaggedStatus": ("flagged", bool),
    "flagIndex": (f"iif(flagged, flags >> {layout.FLAG_COLOR_SHIFT} & 7, -1)", None),
    "deletedStatus": ("deleted", bool),
    "junkMailStatus": (f"flags & {layout.JUNK}", bool),
    "wasRepliedTo": (f"flags & {layout.ANSWERED}", bool),
    "wasForwarded": (f"flags & {layout.FORWARDED}", bool),
    "wasRedirected": (f"flags & {layout.REDIRECTED}", bool),
    "backgroundColor": ("'none'", None),
}


class MessageTable:
    """Nothing is cached, so a script sees what changes between two of its events."""

    def __init__(self, index: sqlite3.Connection, *, newest_first: bool) -> None:
        self._index = index
        direction = "DESC" if newest_first else "ASC"
        self._order = f"ORDER BY date_received {direction}, m.ROWID {direction}"
        self.columns = dict(_COLUMNS)
        # macOS 15 has no such column; there the Message-ID comes from the message's file.
        described = index.execute("PRAGMA table_info(message_global_data)")
        if any(row[1] == "message_id_header" for row in described.fetchall()):
            self.columns["messageId"] = (f"trim(coalesce({_MESSAGE_ID}, ''), '<>')", None)

    def column(self, term: str, mailboxes: list[int]) -> list[Any]:
        expression, convert = self.columns[term]
        rows = self._index.execute(f"SELECT {expression} {_members(mailboxes)} {self._order}")
        return [convert(value) for (value,) in rows] if convert else [value for (value,) in rows]

    def value(self, term: str, rowid: int) -> object:
        expression, convert = self.columns[term]
        value = self._one(f"SELECT {expression} FROM messages m WHERE ROWID = ?", rowid)
        return convert(value) if convert else value

    def count(self, mailboxes: list[int]) -> int:
        return int(self._one(f"SELECT count(*) {_members(mailboxes)}"))

    def unread_count(self, mailboxes: list[int]) -> int:
        return int(self._one(f"SELECT count(*) {_members(mailboxes)} AND NOT read"))

    def is_empty(self, mailboxes: list[int]) -> bool:
        return self._one(f"SELECT 1 {_members(mailboxes)} LIMIT 1") is None

    def stored_in(self, rowid: int) -> int | None:
        mailbox = self._one("SELECT mailbox FROM messages WHERE ROWID = ? AND NOT deleted", rowid)
        return None if mailbox is None else int(mailbox)

    def labels(self, rowid: int) -> list[int]:
        rows = self._index.execute("SELECT mailbox_id FROM labels WHERE message_id = ?", (rowid,))
        return [mailbox for (mailbox,) in rows]

    def recipients(self, rowid: int, kinds: tuple[int, ...]) -> list[dict[str, object]]:
        rows = self._index.execute(
            """SELECT r.type, a.address, a.comment FROM recipients r
               JOIN addresses a ON a.ROWID = r.address
               WHERE r.message = ? ORDER BY r.type, r.position""",
            (rowid,),
        )
        return [
            {"address": address, "name": name or None}
            for kind, address, name in rows
            if kind in kinds
        ]

    def _one(self, query: str, *parameters: object) -> Any:
        rows = self._index.execute(query, parameters).fetchall()
        return rows[0][0] if rows else None


def _members(mailboxes: list[int]) -> str:
    listed = ", ".join(map(str, mailboxes))
    return f"""FROM messages m WHERE NOT deleted AND (mailbox IN ({listed})
        OR m.ROWID IN (SELECT message_id FROM labels WHERE mailbox_id IN ({listed})))"""

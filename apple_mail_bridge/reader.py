"""What the tools ask of a source of mail, whether that is the bridge or Mail's files."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from apple_mail_bridge.catalog import Catalog
from apple_mail_bridge.errors import MailError
from apple_mail_bridge.ids import MessageId
from apple_mail_bridge.message.reader import Attachment, Body, Message
from apple_mail_bridge.model import Envelope, Mailbox
from apple_mail_bridge.query.terms import Node

StopReason = Literal[
    "result_limit", "size_limit", "scan_limit", "time_budget", "index_building", "mailbox_skipped"
]
# Where a search goes on: small, and made of JSON values.
Position = dict[str, Any]


class Stop(NamedTuple):
    reason: StopReason
    explanation: str


@dataclass
class Coverage:
    """How much of the mail an answer rests on."""

    catalog: Catalog
    scanned: int = 0
    not_searched: Counter[str] = field(default_factory=Counter)
    stop: Stop | None = None
    note: str = ""


@dataclass
class Hits:
    envelopes: list[Envelope]
    total: int | None
    coverage: Coverage
    # Where to go on after showing that many of the envelopes; None when nothing is left.
    resume: Callable[[int], Position | None]


class Count(NamedTuple):
    total: int | None
    unread: int | None


@dataclass
class Tally:
    count: Count
    groups: dict[str, Count]
    coverage: Coverage


@dataclass
class Opened:
    """A message with its content. `message` is None when Mail has not downloaded it."""

    envelope: Envelope
    message: Message | None
    attachments: list[Attachment]
    # Set when Mail gave the text but not the source, so `message` was put together from parts.
    text_only: bool = False

    @cached_property
    def body(self) -> Body:
        if self.message is None:
            return Body("", [], hidden=False, missing=True, truncated=False)
        return self.message.body()


@dataclass
class Thread:
    envelopes: list[Envelope]  # oldest first, each message once
    stop: Stop | None = None


class Reader(Protocol):
    source: str

    async def catalog(self) -> Catalog: ...

    async def counts(self, mailboxes: Sequence[Mailbox]) -> list[Count]:
        """The counts of the first mailboxes, as many as time allows."""

    async def search(
        self, node: Node, sort: str | None, limit: int, position: Position
    ) -> Hits: ...

    async def tally(self, node: Node, group_by: str | None) -> Tally: ...

    async def open(self, ids: Sequence[MessageId]) -> list[Opened | MailError]:
        """The first messages, as many as time allows."""

    async def thread(self, message_id: MessageId) -> Thread: ...

    async def envelope(self, message_id: MessageId) -> Envelope: ...

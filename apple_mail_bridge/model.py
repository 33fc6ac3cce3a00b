"""The things that every layer talks about."""

from dataclasses import dataclass

from apple_mail_bridge.message.addresses import Address

# Both in Mail's own order.
FLAG_COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "grey")
CATEGORIES = ("primary", "transactions", "updates", "promotions")


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    name: str
    addresses: tuple[str, ...] = ()
    enabled: bool = True


ON_MY_MAC = Account("local", "On My Mac")


@dataclass(frozen=True, slots=True)
class Mailbox:
    account_id: str
    path: str
    role: str | None = None


@dataclass(slots=True)
class Envelope:
    """What is known of a message without keeping its source. None means not looked up yet."""

    number: int  # Mail's own id: the row of its index, and `id` in scripts
    received: int  # Unix time, or 0
    account: Account
    mailboxes: list[Mailbox]
    subject: str | None = None
    sender: Address | None = None
    unread: bool | None = None
    flagged: bool | None = None
    colour: str | None = None  # "" when not flagged
    answered: bool | None = None
    size: int | None = None
    category: str | None = None
    message_id: str | None = None
    message_hash: int | None = None  # Mail's hash of the Message-ID; 0 when there is none
    references: list[str] | None = None
    to: list[Address] | None = None
    cc: list[Address] | None = None
    bcc: list[Address] | None = None
    bulk: bool | None = None
    list_id: str | None = None
    has_attachment: bool | None = None
    filenames: list[str] | None = None
    body: str | None = None
    snippet: str = ""

    @property
    def position(self) -> tuple[int, int]:
        """Its place in date order, which no later arrival changes."""
        return self.received, self.number

"""What a test can choose about the simulated Mail, in `$HOME/simulator.json`."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args, get_origin

from apple_mail_bridge.simulator import files


@dataclass(frozen=True)
class Switches:
    # Behaviour that is disputed or unknown. The defaults have the better evidence.

    by_id_crosses_mailboxes: bool = True
    """`box.messages.byId(n)` finds a message that is in another mailbox (measured)."""
    by_id_crosses_accounts: bool = True
    """If it crosses mailboxes, it also finds one in another account (unreported)."""
    full_path_by_name: bool = True
    """`account.mailboxes.byName("A/B")` resolves. Otherwise only one level at a time does."""
    display_string: Literal["documented", "nested", "opaque"] = "documented"
    """`Automation.getDisplayString` shows a whole path, one `byName` a level, or nothing useful."""
    top_container: Literal["account", "null", "error"] = "account"
    """What `container()` of a top-level mailbox gives."""
    hide_gmail_folders: bool = False
    """`[Gmail]/...` is not among the account's mailboxes, only under the special mailboxes."""
    gmail_message_mailbox: Literal["all_mail", "label"] = "all_mail"
    """Whether a labelled message names All Mail or the label it was reached through."""
    error_language: Literal["en", "de"] = "en"
    source_decoding: Literal["latin-1", "utf-8"] = "latin-1"
    """How 8-bit bytes of `source()` become text. `utf-8` applies only where they are valid."""
    nested_bulk_reads: bool = True
    """`box.messages.toRecipients.address()` works (one source). Otherwise it raises -1728."""
    newest_first: bool = True
    """The order of a mailbox's messages, which nothing promises."""
    mailbox_name_form: Literal["NFC", "NFD"] = "NFC"
    missing_body: Literal["empty", "error"] = "empty"
    """Whether a message that cannot be fetched reads as empty or raises -10000."""

    # The state of the Mac.

    running: bool = True
    """If false, the first event launches Mail, slowly."""
    automation_allowed: bool = True
    offline: bool = False
    selection: list[int] = field(default_factory=list)
    """The ids of the selected messages."""
    slowdown: float = 1.0
    """Multiplies the cost of every event."""

    # Faults.

    hang_seconds: float = 0.0
    """The first event really sleeps this long."""
    busy_seconds: float = 0.0
    """The first event waits this long on the virtual clock, as it does behind an abandoned one."""
    failing_mailboxes: list[str] = field(default_factory=list)
    """Paths of mailboxes whose messages raise `failure_number` when listed or counted."""
    failing_columns: list[str] = field(default_factory=list)
    """Message properties or elements that raise `failure_number` when read in bulk."""
    failing_properties: list[str] = field(default_factory=list)
    """Terms such as `Message.mailbox` that raise `failure_number` however they are read."""
    failure_number: int = -10000
    fault_at_event: int = 0
    """This event of each run, counted from 1, raises `fault_number`."""
    fault_number: int = -1712
    new_mail_after_column: int = 0
    """After this bulk column of each run, counted from 1, a message arrives in that mailbox."""

    def __post_init__(self) -> None:
        for switch in fields(self):
            value = getattr(self, switch.name)
            if not _fits(value, switch.type):
                raise ValueError(f"{value!r} is not a value of the switch {switch.name}")

    @classmethod
    def from_values(cls, values: dict[str, Any]) -> "Switches":
        if unknown := sorted(set(values) - {switch.name for switch in fields(cls)}):
            raise ValueError(f"unknown switch: {', '.join(unknown)}")
        return cls(**values)

    @classmethod
    def load(cls, home: str) -> "Switches":
        try:
            with open(f"{home}/{files.SWITCHES}", encoding="utf-8") as file:
                values = json.load(file)
        except FileNotFoundError:
            return cls()
        if not isinstance(values, dict):
            raise ValueError(f"{files.SWITCHES} must hold an object")
        return cls.from_values(values)


def _fits(value: object, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if get_origin(kind) is list:
        return isinstance(value, list) and all(_fits(item, *get_args(kind)) for item in value)
    return type(value) is kind or (kind is float and type(value) is int)


OTHER_SIDE: dict[str, object] = {
    "by_id_crosses_mailboxes": False,
    "by_id_crosses_accounts": False,
    "full_path_by_name": False,
    "display_string": "opaque",
    "top_container": "null",
    "hide_gmail_folders": True,
    "gmail_message_mailbox": "label",
    "error_language": "de",
    "source_decoding": "utf-8",
    "nested_bulk_reads": False,
    "newest_first": False,
    "mailbox_name_form": "NFD",
    "missing_body": "error",
}
"""The other value of each disputed or unknown behaviour, for tests to run both ways."""

"""The one kind of expected failure. Anything else that is raised is a bug."""

from typing import Literal

from apple_mail_bridge.message.visible import clean_line

Code = Literal[
    # The caller can fix these by changing the call.
    "invalid_argument",
    "invalid_query",
    "invalid_cursor",
    "invalid_token",
    "unknown_tool",
    "unknown_account",
    "unknown_mailbox",
    "unknown_rule",
    "stale_id",
    "nothing_selected",
    "not_downloaded",
    "unreadable_attachment",
    "path_refused",
    "recipient_refused",
    "too_much",
    "unavailable",
    # These may pass by themselves.
    "rate_limited",
    "mail_busy",
    "mail_error",
    "server_unreachable",
    "server_refused",
    # These need the person at the Mac.
    "automation_denied",
    "mail_not_running",
    "login_failed",
    "server_untrusted",
    "bad_settings",
    "no_bridge",
    "internal_error",
]


class MailError(Exception):
    """A failure whose message gives the caller the cause and the next step.

    `blocked` marks a refusal by the allowlist. Only the audit log shows it: to the caller, a
    forbidden account must look the same as one that does not exist.
    """

    def __init__(self, code: Code, message: str, *, blocked: bool = False) -> None:
        super().__init__(message)
        self.code: Code = code
        self.message = message
        self.blocked = blocked


def quoted(text: str) -> str:
    """The caller's own text, made safe and short enough to repeat in a message."""
    return f"'{clipped(clean_line(text[:1000]), 80)}'"


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"

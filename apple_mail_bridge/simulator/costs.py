"""What Mail's work costs, in seconds, and the virtual clock that is charged with it.

Figures are the middle of what other projects measured on real Macs, unless marked as a guess.
"""

import time
from typing import NoReturn

from apple_mail_bridge.simulator.faults import TIMED_OUT, EventError

START_UP = 0.177  # With one event, 0.185.
EVENT = 0.008
EVENT_TIMEOUT = 120.0
LAUNCH = 15.0
DOWNLOAD = 0.5  # A guess.
ALL_MESSAGE_PROPERTIES = 1.0
BULK_READ = 0.085 - EVENT
MARK = 0.014 - EVENT  # 0.7 s for 50 messages.
MOVE = 0.08 - EVENT  # 3 to 5 s for 50.
COMPOSE = 0.3  # A guess, for making, saving or sending an outgoing message.

# How long Mail takes over what it does after answering.
NEW_MAILBOX = 2.5
NEW_DRAFT_IGNORES_DELETE = 1.0
NEW_DRAFT_LACKS_SOURCE = 2.0
SERVER_SYNC = 60.0  # A guess: when a server undoes a move, or Exchange renumbers a draft.
ABANDONED_EVENT = 3.0  # A guess.

_BODY = 0.325
_SUBJECT = 39e-6
_WHOSE_SUBJECT = 1.45e-3

# Name, unread count and message count add up to the 0.4 s measured for one mailbox.
_SINGLE = {
    "Message.content": _BODY - EVENT,
    "Message.source": _BODY - EVENT,
    "Mailbox.name": 0.025,
    "Mailbox.container": 0.025,
    "Mailbox.unreadCount": 0.15,
}
_PER_MESSAGE = {
    "id": 9e-6,
    "dateReceived": 22e-6,
    "messageId": 0.5e-3,  # Known only to overrun 15 s on a large mailbox.
    "allHeaders": 5e-3,  # A guess, as are the next two: each needs the message's file.
    "headers": 5e-3,
    "replyTo": 5e-3,
    "content": _BODY,
    "source": _BODY,
}


def single(class_name: str, term: str) -> float:
    """What reading one object's property costs beyond the event."""
    return _SINGLE.get(f"{class_name}.{term}", 0.0)


def column(class_name: str, term: str, count: int) -> float:
    """Reading a property of `count` objects. An unmeasured column costs what subjects do."""
    if class_name != "Message":
        return _SUBJECT * count
    if term == "messageSize":  # 1.65 s on 17,500 messages, but 46 s on 52,000.
        return float(max(94e-6 * count, 1.65 * (count / 17_500) ** 3.06))
    return _PER_MESSAGE.get(term, _SUBJECT) * count


def whose(term: str, count: int) -> float:
    per_message = 40e-6 if term == "id" else max(_WHOSE_SUBJECT, _PER_MESSAGE.get(term, 0.0))
    return per_message * count


def counting(count: int) -> float:
    return 0.2 + 14e-6 * count


def indexing(count: int) -> float:
    """`messages[i]`: 0.19 s among 5,000 messages, about 2 s among 17,500, 14 s among 52,000."""
    return float(0.19 * (count / 5_000) ** 1.85)


def message_range(count: int, taken: int) -> float:
    return 2 * indexing(count) + 5e-3 * taken


class Clock:
    """Time as a script sees it. Only events and `delay` move it, so runs are repeatable."""

    def __init__(self, slowdown: float) -> None:
        self.elapsed = START_UP
        self.started = time.time()
        self._slowdown = slowdown
        self._deadline = float("inf")

    def now(self) -> float:
        self.elapsed += 1e-6  # Or a script that spins until a given time would never finish.
        return self.started + self.elapsed

    def sleep(self, seconds: float) -> None:
        self.elapsed += max(seconds, 0.0)

    def begin_event(self) -> None:
        self._deadline = self.elapsed + EVENT_TIMEOUT

    def time_out(self) -> NoReturn:
        """Wait for an answer that never comes."""
        self.elapsed = self._deadline
        raise EventError(TIMED_OUT)

    def charge(self, seconds: float) -> None:
        self.elapsed += seconds * self._slowdown
        if self.elapsed > self._deadline:
            self.time_out()

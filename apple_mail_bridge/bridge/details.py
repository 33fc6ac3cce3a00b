"""Reading single messages by id, a few at a time, within the call's budget."""

from collections.abc import Iterable, Sequence
from typing import Any

from apple_mail_bridge.bridge import facts
from apple_mail_bridge.bridge.programs import Bridge
from apple_mail_bridge.core.model import Envelope

# Kept back from every run for the one event that may be under way when its time is up.
MARGIN_SECONDS = 6.0


def target(envelope: Envelope, fields: Iterable[str]) -> dict[str, Any]:
    """Names a message for `jxa/read.js`."""
    box = envelope.mailboxes[0]
    return {"id": envelope.number, "account": box.account_id, "path": box.path, "fields": [*fields]}


async def complete(
    bridge: Bridge, envelopes: Sequence[Envelope], fields: Iterable[str], seconds: float
) -> list[bool]:
    """Look up the fields that are lacking. For each envelope reached in time: is it still there?"""
    fields = list(fields)
    targets = [target(envelope, facts.lacking(envelope, fields)) for envelope in envelopes]
    wanted = [t for t in targets if t["fields"]]
    replies = []
    seconds = min(seconds, bridge.budget.left - MARGIN_SECONDS)
    if wanted and seconds > 0:
        replies = (await bridge.run("read", messages=wanted, seconds=seconds))["messages"][::-1]
    present = []
    for envelope, asked in zip(envelopes, targets, strict=True):
        if asked["fields"] and not replies:
            break
        values = replies.pop() if asked["fields"] else {}
        if values:
            facts.absorb(envelope, values)
        present.append(values is not None)
    return present

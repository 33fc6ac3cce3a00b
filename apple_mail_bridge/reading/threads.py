"""Which messages belong to one conversation. Only their headers say; subjects never do."""

from collections import defaultdict
from collections.abc import Iterable

from apple_mail_bridge.core.model import Envelope


def linked(start: Envelope, others: Iterable[Envelope]) -> list[Envelope]:
    """`start` and all that are joined to it by Message-IDs, also by way of missing messages."""
    mentioning: defaultdict[str, list[Envelope]] = defaultdict(list)
    for envelope in others:
        for message_id in _mentioned(envelope):
            mentioning[message_id].append(envelope)
    found = {start.number: start}
    queue = [start]
    for member in queue:
        for message_id in _mentioned(member):
            for envelope in mentioning.pop(message_id, ()):
                if found.setdefault(envelope.number, envelope) is envelope:
                    queue.append(envelope)
    return list(found.values())


def grouped(envelopes: Iterable[Envelope]) -> list[list[Envelope]]:
    """Every thread, each oldest first. Mail's own conversations count as links too."""
    leaders: dict[object, object] = {}

    def leader(key: object) -> object:
        while (above := leaders.get(key, key)) != key:
            leaders[key] = key = leaders.get(above, above)
        return key

    keyed = [(e, e.conversation or -e.number) for e in sorted(envelopes, key=lambda e: e.position)]
    for envelope, key in keyed:
        for message_id in _mentioned(envelope) if envelope.references is not None else ():
            leaders[leader(message_id)] = leader(key)
    found = defaultdict(list)
    for envelope, key in keyed:
        found[leader(key)].append(envelope)
    return list(found.values())


def in_order(members: Iterable[Envelope]) -> list[Envelope]:
    """Oldest first, with the copies of a message folded into one."""
    kept: dict[tuple[int, int], Envelope] = {}
    for envelope in sorted(members, key=lambda e: e.position):
        key = (envelope.message_hash, 0) if envelope.message_hash else (0, envelope.number)
        first = kept.setdefault(key, envelope)
        if first.account == envelope.account:
            first.mailboxes = list(dict.fromkeys(first.mailboxes + envelope.mailboxes))
    return list(kept.values())


def _mentioned(envelope: Envelope) -> list[str]:
    return [name for name in (envelope.message_id, *(envelope.references or ())) if name]

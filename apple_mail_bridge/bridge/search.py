"""Searching and counting through the bridge.

Mailboxes are covered in rounds: as many as one call can scan. A round is paged in date order
to its end before the next one starts, so a cursor holds the round and a place within it.
"""

from collections.abc import Sequence

from apple_mail_bridge.bridge import facts
from apple_mail_bridge.bridge.details import complete
from apple_mail_bridge.bridge.programs import Bridge
from apple_mail_bridge.bridge.scan import Scan, scan
from apple_mail_bridge.errors import MailError
from apple_mail_bridge.grouping import tally_envelopes
from apple_mail_bridge.model import Envelope
from apple_mail_bridge.query.snippets import Snippets
from apple_mail_bridge.query.terms import Node, Words, terms
from apple_mail_bridge.reader import Hits, Position, Stop, Tally

# Messages that need a closer look are read in short runs, so as to stop once the page is full.
_RUN_SECONDS = 5.0
_RUN_MESSAGES = 1000
_KEPT_FOR_SUMMARIES_SECONDS = 14.0
_LAST_KEY = 1 << 52


async def search(
    bridge: Bridge, node: Node, sort: str | None, limit: int, position: Position
) -> Hits:
    if position.keys() - {"after", "round"}:
        raise MailError("invalid_cursor", "The index behind this cursor is off: search again.")
    newest_first = sort != "oldest"
    after = position.get("after")
    first_key, end_key = position.get("round", (0, _LAST_KEY if after else None))
    page = {"limit": limit, "newestFirst": newest_first, "after": after}
    page["fields"] = facts.script_fields(facts.SUMMARY)
    found = await scan(bridge, node, keys=(first_key, end_key), page=page)
    coverage = found.coverage
    coverage.note = _note(node, sort)

    ahead = sorted(found.candidates, key=lambda e: e.position, reverse=newest_first)
    if after:
        sign = -1 if newest_first else 1
        ahead = [e for e in ahead if (sign * e.received, sign * e.number) > _times(sign, after)]
    decided = await _decide(bridge, found, ahead, limit + 1)
    matching = [envelope for envelope in ahead[:decided] if found.matches(envelope)]
    present = await complete(bridge, matching[:limit], facts.SUMMARY, bridge.budget.left)
    shown = [e for e, is_there in zip(matching, present, strict=False) if is_there]
    if unnamed := [envelope for envelope in shown if envelope.message_hash is None]:
        coverage.not_searched["unreadable"] += len(unnamed)
        shown = [envelope for envelope in shown if envelope.message_hash is not None]
    snippets = Snippets(node)
    for envelope in shown:
        envelope.snippet = snippets.of((envelope.body or "").encode())

    # Everything up to `reached` is dealt with, even if it gave no hit.
    is_page_cut = len(present) < len(matching)
    reached = matching[: len(present)] if is_page_cut else ahead[:decided]
    is_round_over = not is_page_cut and decided == len(ahead)
    if not is_round_over and len(present) < limit:
        coverage.stop = Stop("time_budget", "Time ran out; next_cursor goes on from here.")
    elif is_round_over and found.next_key is not None:
        coverage.stop = Stop(
            "time_budget",
            "Time ran out before every mailbox was searched; next_cursor goes on with the others, "
            "which may hold newer mail.",
        )

    def resume(count: int) -> Position | None:
        if count == len(shown) and is_round_over:
            return None if found.next_key is None else {"round": [found.next_key, None]}
        passed = reached if count == len(shown) else shown[:count]
        place: Position = {"after": passed[-1].position if passed else after}
        if first_key or found.next_key is not None:
            place["round"] = [first_key, _LAST_KEY if found.next_key is None else found.next_key]
        return place

    is_whole = not first_key and found.next_key is None and not _skipped_any(found)
    verdicts = [found.matches(envelope) for envelope in found.candidates]
    undecided = verdicts.count(None) - sum(found.matches(e) is None for e in ahead[:decided])
    coverage.scanned -= undecided
    if found.next_key is not None and not is_round_over:
        coverage.note += " Some mailboxes come only after these results, and may hold newer mail."
    total = verdicts.count(True) if is_whole and not undecided else None
    return Hits(shown, total, coverage, resume)


async def tally(bridge: Bridge, node: Node, group_by: str | None) -> Tally:
    wanted = ["unread", "sender"] if group_by in ("sender", "domain") else ["unread"]
    found = await scan(bridge, node, columns=wanted, seconds=bridge.budget.left - 15)
    if found.coverage.stop:
        raise _uncountable(found.coverage.stop.explanation)
    everything = len(found.candidates)
    if found.next_key is None and await _decide(bridge, found, found.candidates) == everything:
        matching = [envelope for envelope in found.candidates if found.matches(envelope)]
        await complete(bridge, matching[:_RUN_MESSAGES], wanted, bridge.budget.left)
        if not any(facts.lacking(envelope, wanted) for envelope in matching):
            found.coverage.note = _note(node, None)
            return tally_envelopes(matching, group_by, found.coverage)
    raise _uncountable("Mail's scripting is too slow for this much mail.")


async def _decide(
    bridge: Bridge, found: Scan, candidates: Sequence[Envelope], enough: int | None = None
) -> int:
    """Settle whether each candidate matches, in order, until `enough` do. Gives how many are."""
    read: set[int] = set()
    matched = 0
    for place, envelope in enumerate(candidates):
        if envelope.number not in read and found.matches(envelope) is None:
            if enough is not None and matched >= enough:
                return place
            # The first run is never skipped, so that every call gets somewhere.
            spare = bridge.budget.left - _KEPT_FOR_SUMMARIES_SECONDS if read else _RUN_SECONDS
            upcoming = candidates[place : place + _RUN_MESSAGES]
            batch = [other for other in upcoming if found.matches(other) is None]
            present = await complete(bridge, batch, found.fields, min(_RUN_SECONDS, spare))
            if not present:
                return place
            read.update(other.number for other in batch[: len(present)])
        verdict = found.matches(envelope)
        if verdict is None:
            needs_body = "body" in found.fields and envelope.body is None
            found.coverage.not_searched["body_not_downloaded" if needs_body else "unreadable"] += 1
        matched += bool(verdict)
    return len(candidates)


def _times(sign: int, position: Sequence[int]) -> tuple[int, int]:
    return sign * position[0], sign * position[1]


def _skipped_any(found: Scan) -> bool:
    return any(reason.startswith("mailboxes_") for reason in found.coverage.not_searched)


def _note(node: Node, sort: str | None) -> str:
    notes = []
    if any(isinstance(term, Words) and term.field is None for term, _ in terms(node)):
        notes.append(
            "Without the index, plain words match only subject and sender; body:WORD scans bodies."
        )
    if sort == "relevance":
        notes.append("Without the index there is no ranking, so the newest come first.")
    return " ".join(notes)


def _uncountable(cause: str) -> MailError:
    return MailError(
        "unavailable",
        f"No exact count is available. {cause} Narrow the query to an account, mailbox or "
        "period, or grant Full Disk Access (see diagnose).",
    )

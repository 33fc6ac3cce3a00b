"""Finds the rows in which the index differs from what Mail has now."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from apple_mail_bridge.index import stamps
from apple_mail_bridge.index.segments import Segments, all_of, between
from apple_mail_bridge.index.stamps import BLOCK_ROWS
from apple_mail_bridge.store.view import View

Sums = dict[str, dict[int, int]]


@dataclass
class Changes:
    # Messages that the index lacks or holds in an older state.
    pending: set[int] = field(default_factory=set)
    # Documents that are out of date, or whose message is gone.
    stale: set[int] = field(default_factory=set)


def mail_sums(view: View, names: Sequence[str]) -> Sums:
    return {name: stamps.block_sums(view, name) for name in names}


def index_sums(segments: Segments | None, names: Sequence[str]) -> Sums:
    if segments is None:
        return {name: {} for name in names}
    blocks = {
        "histogram": {"field": "number", "interval": BLOCK_ROWS, "min_doc_count": 1},
        "aggs": {name: {"sum": {"field": name}} for name in names},
    }
    buckets = segments.searcher.aggregate(segments.visible, {"blocks": blocks})["blocks"]["buckets"]
    return {
        name: {int(b["key"]): int(b[name]["value"]) for b in buckets if b[name]["value"]}
        for name in names
    }


def find_changes(view: View, segments: Segments | None, in_mail: Sums, in_index: Sums) -> Changes:
    """The first of the sums' stamps must be the one that every row has."""
    names = list(in_mail)
    changes = Changes()
    differing = {start for n in names for start, _ in in_mail[n].items() ^ in_index[n].items()}
    for start in differing:
        block = f"BETWEEN {start} AND {start + BLOCK_ROWS - 1}"
        if segments is None or start not in in_index[names[0]]:
            select = f"SELECT m.ROWID FROM messages m WHERE m.ROWID {block} AND {view.visible}"
            changes.pending.update(number for (number,) in view.db.execute(select))
            continue
        first, *others = (stamps.row_stamps(view, name, block) for name in names)
        current = {(n, first[n], *(other.get(n, 0) for other in others)) for n in first}
        in_block = all_of([between("number", start, start + BLOCK_ROWS), segments.visible])
        indexed = set(segments.values(in_block, ["number", *names]))
        changes.pending.update(row[0] for row in current - indexed)
        changes.stale.update(row[0] for row in indexed - current)
    return changes

"""A query, made ready for the index and for the pending messages alike."""

from dataclasses import dataclass
from functools import cached_property

from tantivy import Query

from apple_mail_bridge.index.downloads import GAPS
from apple_mail_bridge.index.pending import PLAIN_FIELDS, Sifted
from apple_mail_bridge.index.queries import Translator, if_bodies_matched
from apple_mail_bridge.index.segments import all_of
from apple_mail_bridge.index.snapshot import Snapshot
from apple_mail_bridge.query.matching import fields_needed
from apple_mail_bridge.query.terms import Node
from apple_mail_bridge.reader import Coverage
from apple_mail_bridge.store.parties import Parties


@dataclass
class Question:
    snapshot: Snapshot
    parties: Parties
    node: Node  # Bound
    # Why the index is not catching up, if it is not.
    trouble: str

    @cached_property
    def _translator(self) -> Translator:
        assert self.snapshot.segments
        return Translator(self.snapshot.segments, self.parties, self.snapshot.changes.stale)

    @cached_property
    def query(self) -> Query:
        return self._translator.whole(self.node)

    def coverage(self, sifted: Sifted) -> Coverage:
        snapshot = self.snapshot
        coverage = Coverage(snapshot.view.catalog, snapshot.total - sifted.unexamined)
        coverage.not_searched += sifted.gaps
        if sifted.timed_out:
            coverage.not_searched["not_indexed_yet"] = sifted.unexamined
        if snapshot.segments and "body" in fields_needed(self.node, PLAIN_FIELDS):
            could_match = all_of([GAPS, self._translator.whole(if_bodies_matched(self.node))])
            coverage.not_searched.update(snapshot.segments.tag_counts("gap", could_match))
        return coverage

    @property
    def progress(self) -> str:
        held = f"The index holds {self.snapshot.indexed:,} of {self.snapshot.total:,} messages"
        if self.trouble:
            return f"{held} and cannot go on. {self.trouble}"
        return f"{held} and is being built, newest mail first: ask again shortly."

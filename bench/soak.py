"""Mixed calls on two servers while mail changes: `uv run bench/soak.py HOME`.

HOME holds a simulated Mail store, which is copied first. The run fails on an error, on a wrong
answer about planted mail, or if memory, descriptors or child processes grow.
"""

import argparse
import os
import random
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from client import Client, serving
from measuring import p95, print_table, resident_mib

from apple_mail_bridge.simulator.compose import compose
from apple_mail_bridge.simulator.home import MailHome

ADDRESS = "me@soak.example"
MAILBOXES = ("INBOX", "Archive")
MOST_PLANTED = 60
SECONDS_BETWEEN_CHANGES = 0.2
SAMPLES = 5
MOST_GROWTH = 1.1
# An index build may be under way when a sample is taken.
SPARE_DESCRIPTORS = 4
MOST_CHILDREN = 2
QUERIES = ("", "the", "is:unread", "inv*", '"of the"', "has:attachment -report", "from:a OR to:e")


@dataclass
class Planted:
    rowid: int
    word: str
    mailbox: str = "INBOX"
    unread: bool = True


class Sample(NamedTuple):
    calls: int
    mib: float
    descriptors: int
    children: int
    p95_ms: float


class Garden:
    """The planted mail. A message stays as it is while a server is asked about it."""

    def __init__(self, path: Path) -> None:
        self._home = MailHome(path)
        self._account = self._home.add_account("Soak", ADDRESS)
        self._chance = random.Random(0)
        self._lock = threading.Lock()
        self._free: list[Planted] = []
        self.deleted = ["neverplanted"]
        self.changes = 0
        while len(self._free) < MOST_PLANTED:
            self._free.append(self._plant())

    @contextmanager
    def borrowed(self) -> Iterator[Planted]:
        with self._lock:
            # Half the time the one changed last, which the index is least likely to hold yet.
            place = self._chance.choice((-1, self._chance.randrange(len(self._free))))
            planted = self._free.pop(place)
        yield planted
        with self._lock:
            self._free.append(planted)

    def change(self) -> None:
        with self.borrowed() as planted:
            self.changes += 1
            if self.changes % 3 == 0:
                self._home.delete(planted.rowid)
                self.deleted.append(planted.word)
                vars(planted).update(vars(self._plant()))
            elif self.changes % 3 == 1:
                planted.mailbox = MAILBOXES[planted.mailbox == "INBOX"]
                planted.rowid = self._home.move(planted.rowid, planted.mailbox)
            else:
                planted.unread = not planted.unread
                self._home.set_flags(planted.rowid, read=not planted.unread)

    def _plant(self) -> Planted:
        word = f"planted{self._chance.getrandbits(48):x}"
        raw = compose(to=ADDRESS, subject="Soak", body=f"The word is {word}.")
        return Planted(self._home.add_message(self._account, "INBOX", raw, read=False), word)


class Caller:
    def __init__(self, client: Client, garden: Garden, seed: int) -> None:
        self._client, self._garden = client, garden
        self._chance = random.Random(seed)
        self._times: list[float] = []

    def run(self, calls: int) -> list[Sample]:
        samples = []
        for step in range(1, SAMPLES + 1):
            start = len(self._times)
            while len(self._times) < calls * step // SAMPLES:
                self._chance.choice((self._check_planted, self._browse, self._survey))()
            pid = self._client.pid
            weight = resident_mib(pid, with_children=False), descriptors(pid), children(pid)
            samples.append(Sample(len(self._times), *weight, p95(self._times[start:])))
        return samples

    def _call(self, tool: str, **arguments: object) -> Any:
        started = time.perf_counter()
        reply = self._client.call(tool, **arguments)
        self._times.append((time.perf_counter() - started) * 1000)
        return reply

    def _check_planted(self) -> None:
        with self._garden.borrowed() as planted:
            hits = self._call("search_messages", query=planted.word)["messages"]
            states = [(hit["mailboxes"], hit["unread"]) for hit in hits]
            assert states == [([planted.mailbox], planted.unread)], (planted, hits)
            (read,) = self._call("read_messages", ids=[hits[0]["id"]])["messages"]
            (in_thread,) = self._call("get_thread", id=hits[0]["id"])["messages"]
            assert planted.word in read["body"] and planted.word in in_thread["body"], planted
        gone = self._garden.deleted[-1]
        assert self._call("search_messages", query=gone)["total"] == 0, gone

    def _browse(self) -> None:
        question = {
            # Ever new queries fill whatever cache has no bound.
            "query": f"{self._chance.choice(QUERIES)} -absent{self._chance.getrandbits(32)}",
            "sort": self._chance.choice(("newest", "oldest", "relevance")),
        }
        if cursor := self._call("search_messages", **question).get("next_cursor"):
            self._call("search_messages", **question, cursor=cursor)

    def _survey(self) -> None:
        group_by = self._chance.choice(("sender", "mailbox", "month"))
        calls: list[tuple[str, dict[str, object]]] = [
            ("get_statistics", {"query": self._chance.choice(QUERIES), "group_by": group_by}),
            ("find_contacts", {"query": self._chance.choice(("ali", "sam", "news"))}),
            ("get_briefing", {}),
            ("get_followups", {}),
            ("list_mailboxes", {}),
            ("list_accounts", {}),
        ]
        tool, arguments = self._chance.choice(calls)
        self._call(tool, **arguments)


def descriptors(pid: int) -> int:
    if os.path.isdir(folder := f"/proc/{pid}/fd"):
        return len(os.listdir(folder))
    listing = subprocess.check_output(["lsof", "-Ff", "-p", str(pid)], text=True)
    return sum(line[0] == "f" and line[1:].isdigit() for line in listing.splitlines())


def children(pid: int) -> int:
    return subprocess.check_output(["ps", "-axo", "ppid="], text=True).split().count(str(pid))


def soak(home: Path, calls: int) -> dict[str, list[Sample]]:
    garden = Garden(home)
    with (
        serving(home) as everything,
        serving(home, APPLE_MAIL_ACCOUNTS=ADDRESS) as restricted,
        ThreadPoolExecutor() as pool,
    ):
        clients = {"all accounts": everything, "one account": restricted}
        runs = {
            name: pool.submit(Caller(client, garden, seed).run, calls // len(clients))
            for seed, (name, client) in enumerate(clients.items())
        }
        while not all(run.done() for run in runs.values()):
            garden.change()
            time.sleep(SECONDS_BETWEEN_CHANGES)
    print(f"Mail changed {garden.changes:,} times.")
    return {name: run.result() for name, run in runs.items()}


def is_flat(samples: list[Sample]) -> bool:
    """Caches are still filling at the first sample."""
    warm, last = samples[1], samples[-1]
    return (
        last.mib <= warm.mib * MOST_GROWTH
        and last.descriptors <= warm.descriptors + SPARE_DESCRIPTORS
        and last.children <= MOST_CHILDREN
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--calls", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        runs = soak(shutil.copytree(options.home, Path(folder) / "home"), options.calls)
    print_table(
        ("Server", "Calls", "MiB", "Descriptors", "Children", "p95 ms"),
        [(name, *sample) for name, samples in runs.items() for sample in samples],
    )
    if not all(map(is_flat, runs.values())):
        raise SystemExit("A server grew.")


if __name__ == "__main__":
    main()

"""This server beside its peers, through MCP stdio, on synthetic stores with a truth.jsonl.

uv run bench/peers.py STORE... --peers FOLDER [--chart FILE]
"""

import argparse
import json
import shutil
import statistics
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from chart import draw_ratios
from client import Client, connected, serving
from contenders import Contender, Fact, Request, ours, peers
from measuring import milliseconds, print_table, run_measured, wait_until_idle, warm

ROUNDS = 21
Figures = dict[str, dict[str, float]]  # By row, then by contender


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", nargs="+", type=Path)
    parser.add_argument("--peers", type=Path, help="where to install them; without it, ours alone")
    parser.add_argument("--chart", type=Path, help="an SVG of the last store's ratios")
    options = parser.parse_args()
    rivals = {home: peers(home, options.peers) if options.peers else [] for home in options.stores}
    figures: dict[Path, Figures] = {home: defaultdict(dict) for home in options.stores}
    for home, contenders in rivals.items():
        for contender in contenders:
            _build(contender, home, figures[home], is_ours=False)
    for home, contenders in rivals.items():
        us = ours(home)
        _build(us, home, figures[home], is_ours=True)
        facts = [json.loads(line) for line in (home / "truth.jsonl").open(encoding="utf-8")]
        _ask([us, *contenders], home, facts, figures[home])
        ratios = _report(len(facts), [us, *contenders], figures[home])
        if options.chart:
            draw_ratios(options.chart, f"Against the best peer, {len(facts):,} messages", ratios)


def _build(contender: Contender, home: Path, figures: Figures, *, is_ours: bool) -> None:
    runs = []
    for _ in range(3 if is_ours else 1):
        shutil.rmtree(contender.index, ignore_errors=True)
        if is_ours:
            wait_until_idle()
        warm(home)
        runs.append(run_measured(contender.build, contender.environ))
    # The peers use one core, so their CPU time leaves out any wait for other work.
    seconds = min(run.seconds if is_ours else min(run.seconds, run.cpu_seconds) for run in runs)
    size = sum(path.stat().st_size for path in contender.index.rglob("*") if path.is_file())
    figures["Full build, s"][contender.name] = seconds
    figures["Build memory, MiB"][contender.name] = max(run.peak_mib for run in runs)
    figures["Index size, MiB"][contender.name] = size / 2**20


def _ask(contenders: list[Contender], home: Path, facts: list[Fact], figures: Figures) -> None:
    usable = [
        fact
        for fact in facts
        if fact["storage"] == "full" and fact["bulk"] and fact["mailboxes"] == ["INBOX"]
    ]
    sample = usable[:: len(usable) // ROUNDS][:ROUNDS]
    sender = Counter(fact["from"] for fact in facts if fact["bulk"]).most_common(1)[0][0]
    with serving(home) as client:
        for fact in sample:
            fact["our_id"] = client.call("search_messages", query=fact["token"])["messages"][0][
                "id"
            ]

    def requests(contender: Contender, fact: Fact) -> dict[str, tuple[Request, str]]:
        """Each with a text that a right answer holds."""
        return {
            "Unique word, ms": (contender.words(fact["token"]), fact["from"]),
            "`invoice`, ms": (contender.words("invoice"), "@"),
            "`the`, ms": (contender.words("the"), "@"),
            "Phrase, ms": (contender.words('"quarterly budget review"'), "@"),
            "Sender and date, ms": (contender.sender_since(sender, "2025-06-01"), sender),
            "Read an HTML message, ms": (contender.read(fact), fact["token"]),
        }

    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    with ExitStack() as stack:
        clients = [stack.enter_context(connected(c.serve, c.environ)) for c in contenders]
        wait_until_idle()
        for contender, client in zip(contenders, clients, strict=True):
            for fact in [sample[0], *sample]:
                # Or whoever comes first would fetch the file from disk for the others.
                (home / fact["path"]).read_bytes()
                for row, (request, proof) in requests(contender, fact).items():
                    times[row, contender.name].append(_timed_call(client, request, proof))
    wait_until_idle()
    for contender in contenders * 5:
        started = time.perf_counter()
        with connected(contender.serve, contender.environ) as client:
            client.request("tools/list")
            times["Start to `tools/list`, ms", contender.name].append(
                (time.perf_counter() - started) * 1000
            )
    for (row, name), values in times.items():
        figures[row][name] = statistics.median(values)


def _timed_call(client: Client, request: Request, proof: str) -> float:
    results = []
    call = partial(client.request, "tools/call", name=request[0], arguments=request[1])
    taken = milliseconds(lambda: results.append(call()))
    if results[0].get("isError") or proof not in json.dumps(results[0]):
        print(f"Answer lacks {proof}: {request}")
    return taken


def _report(count: int, contenders: list[Contender], figures: Figures) -> dict[str, float]:
    names = [contender.name for contender in contenders]
    ratios = {
        row: min((values[name] for name in names[1:]), default=0) / values[names[0]]
        for row, values in figures.items()
    }
    rows = [[row, *(figures[row][n] for n in names), f"{ratios[row]:.1f}×"] for row in figures]
    print_table([f"{count:,} messages", *names, "Best peer ÷ ours"], rows)
    return ratios


if __name__ == "__main__":
    main()

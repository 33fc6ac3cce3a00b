"""Counts round trips to a real Dovecot on loopback: `uv run python -m bench.imap`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from apple_mail_bridge.imap.passwords import VARIABLE
from apple_mail_bridge.simulator.home import MailHome

# The tests' own servers, which have no types.
servers: Any = import_module("tests.imap.servers")
mirrors: Any = import_module("tests.imap.mirror")

_SERVER = Path(__file__).parents[1] / "server.py"
_BODY = "An ordinary paragraph of an ordinary message, of no great length.\n" * 60


@contextmanager
def account(dovecot: Any, login: str) -> Iterator[tuple[Any, Any]]:
    """A mirrored account that has opted in, and the proxy before its server."""
    with (
        tempfile.TemporaryDirectory() as folder,
        servers.run_proxy(dovecot.authority, dovecot.port) as proxy,
        dovecot.client(login) as client,
    ):
        mirror = mirrors.Mirror(MailHome.create(Path(folder, "home")), dovecot, client, login)
        mirror.opt_in(proxy.port)
        yield mirror, proxy


def command(mirror: Any, *words: str) -> Any:
    line = [sys.executable, str(_SERVER), "--demo-home", str(mirror.home.path), "--json", *words]
    return json.loads(subprocess.check_output(line))


def measure(title: str, count: int, mirror: Any, proxy: Any, *words: str) -> Any:
    proxy.reset()
    started = time.perf_counter()
    reply = command(mirror, *words)
    print(f"| {title} | {count:,} | {proxy.round_trips} | {time.perf_counter() - started:.1f} |")
    return reply


def fetching(dovecot: Any, count: int, *, renumbered: bool = False) -> None:
    with account(dovecot, f"fetch-{count}-{renumbered}") as (mirror, proxy):
        with mirror.home.batch():
            for number in range(count):
                mirror.deliver(str(number), "Archive", body=f"{_BODY}n{number}x", storage="none")
        command(mirror, "index")
        if renumbered:
            mirror.renumber("Archive")
        else:
            reply = measure("search for one body", count, mirror, proxy, "search", "n7x")
            assert reply["total"] == 1 and "not_searched" not in reply, reply
        title = "fetch after a new UIDVALIDITY" if renumbered else "fetch"
        reply = measure(title, count, mirror, proxy, "index", "--fetch-missing")
        assert reply["body_not_downloaded"] == 0, reply


def moving(dovecot: Any, count: int) -> None:
    with account(dovecot, f"move-{count}") as (mirror, proxy):
        with mirror.home.batch():
            for number in range(count):
                mirror.deliver(str(number))
        command(mirror, "index")
        prepared = command(mirror, "update", "--query", "in:inbox", "--move-to", "archive")
        reply = measure("move", count, mirror, proxy, "commit", prepared["token"])
        assert reply["done"] == len(mirror.on_server("Archive", "FLAGS")) == count, reply
        reply = measure("undo the move", count, mirror, proxy, "undo")
        assert reply["done"] == len(mirror.on_server("INBOX", "FLAGS")) == count, reply


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        authority = servers.Authority(folder)
        os.environ.update({"SSL_CERT_FILE": str(authority.file), VARIABLE: servers.PASSWORD})
        print("| Work | Messages | Round trips | Seconds |\n|---|---|---|---|")
        with servers.run_dovecot(authority) as dovecot:
            for count in (10, 100, 1000):
                fetching(dovecot, count)
            fetching(dovecot, 1000, renumbered=True)
            os.environ["APPLE_MAIL_ALLOW_ORGANIZE"] = "1"
            for count in (10, 250, 500):
                moving(dovecot, count)


if __name__ == "__main__":
    main()

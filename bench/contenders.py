"""This server and its three peers on PyPI: how to install, build and ask each of them."""

import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from client import environment, our_command

Fact = dict[str, Any]  # A line of truth.jsonl
Request = tuple[str, dict[str, Any]]


@dataclass
class Contender:
    name: str
    build: list[str]
    serve: list[str]
    environ: dict[str, str]
    index: Path
    words: Callable[[str], Request]
    sender_since: Callable[[str, str], Request]
    read: Callable[[Fact], Request]


def ours(home: Path) -> Contender:
    return Contender(
        "Apple Mail Bridge",
        our_command(home, "index", "--rebuild"),
        our_command(home),
        environment(),
        home / "Library/Mail/apple-mail-bridge",
        lambda words: ("search_messages", {"query": words}),
        lambda sender, day: ("search_messages", {"query": f"from:{sender}", "since": day}),
        lambda fact: ("read_messages", {"ids": [fact["our_id"]]}),
    )


def peers(home: Path, folder: Path) -> list[Contender]:
    """Each is installed in an environment of its own under `folder`."""
    # One of them asks osascript for the accounts, which the simulator answers.
    stand_in = folder / "bin/osascript"
    stand_in.parent.mkdir(parents=True, exist_ok=True)
    simulator = shlex.join([sys.executable, "-m", "apple_mail_bridge.simulator"])
    stand_in.write_text(f'#!/bin/sh\nexec {simulator} "$@"\n', encoding="utf-8")
    stand_in.chmod(0o755)
    environ = environment(HOME=str(home), FASTMCP_CHECK_FOR_UPDATES="off")
    environ["PATH"] = f"{stand_in.parent}:{environ['PATH']}"

    def peer(package: str, command: str, build: str, index: str, *requests: Any) -> Contender:
        place = folder / package.partition("==")[0]
        if not place.exists():
            subprocess.run(["uv", "venv", "-q", "--no-config", "-p", "3.11", place], check=True)
            install = ["uv", "pip", "install", "-q", "--no-config", "-p", str(place), package]
            subprocess.run(install, check=True)
        program = str(place / "bin" / command)
        commands = [program, *build.split()], [program, "serve"]
        return Contender(package.replace("==", " "), *commands, environ, home / index, *requests)

    def words(text: str) -> Request:
        return "search", {"query": text, "limit": 20}

    def sender_since(sender: str, day: str) -> Request:
        return "search", {"query": sender, "scope": "sender", "after": day, "limit": 20}

    return [
        peer(
            "apple-mail-mcp==0.5.0",
            "apple-mail-mcp",
            "index",
            ".apple-mail-mcp",
            words,
            sender_since,
            lambda fact: ("get_email", {"message_id": fact["rowid"]}),
        ),
        peer(
            "cobos-apple-mail-mcp==0.2.0",
            "apple-mail-mcp",
            "index build --full",
            ".cobos-apple-mail-mcp",
            words,
            sender_since,
            lambda fact: ("get_email", {"message_id": fact["message_id"].strip("<>")}),
        ),
        peer(
            "apple-mailbox-mcp==1.8.3",
            "apple-mailbox-mcp",
            "fts --build",
            ".email-mcp",
            lambda text: ("search_emails", {"query": text, "limit": 20}),
            lambda sender, day: ("search_emails", {"from_addr": sender, "after": day, "limit": 20}),
            lambda fact: ("get_email", {"id": str(fact["rowid"])}),
        ),
    ]

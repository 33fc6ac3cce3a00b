"""Processes with different allowlists and exclusions share one index."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, deliver, run_cli, subjects, wait_for

ONLY_HOME = {"APPLE_MAIL_ACCOUNTS": "me@home.example"}
# Builds, searches and reads, and prints every path that it opens or lists on the way.
TRACED = """
import sys
from apple_mail_bridge.cli.main import main
def trace(event, arguments):
    if event in ("open", "os.listdir", "os.scandir"):
        print(arguments[0])
sys.addaudithook(trace)
for words in (["index"], ["search", "kiwi"], ["stats"]):
    assert main(["--demo-home", sys.argv[1], "--json", *words]) == 0
"""


@pytest.fixture
def work(home):
    return home.add_account("Secret", "me@secret.example", "gmail")


def test_no_trace_of_the_other_servers_mail_and_no_fight_over_it(home, account, work, start):
    home.add_mailbox(work, "Private")
    deliver(home, account, "home", body="kiwi")
    deliver(home, work, "work", body="kiwi", sender="boss@secret.example", storage="none")
    deliver(home, work, "private", body="kiwi", labels=["Private"])
    everything = start(home)
    narrow = start(home, **ONLY_HOME)
    excluding = start(home, APPLE_MAIL_EXCLUDE_MAILBOXES="Private")
    reply = narrow.search("kiwi")
    assert (subjects(reply), reply["total"], reply["scanned"]) == (["home"], 1, 1)
    assert "not_searched" not in reply
    assert narrow.groups("domain") == {"sender.example": (1, 0)}
    assert narrow.groups("month") == {"2026-03": (1, 0)}
    assert "1 of 1 messages" in narrow.checks()["index"]["detail"]
    assert excluding.found() == ["home", "work"]
    assert excluding.groups("mailbox")["Secret: INBOX"] == (1, 0)
    (meta,) = Path(everything.status()["folder"]).glob("*/meta.json")
    commit = meta.read_bytes()
    for server in (everything, narrow, excluding):
        server.build()
        assert server.status()["state"] == "current"
    assert meta.read_bytes() == commit


def test_forbidden_mail_does_not_make_a_word_common(home, account, work, start):
    deliver(home, account, "rare", body="kiwi")
    for _ in range(3):
        deliver(home, account, "common", body="mango")
    for _ in range(20):
        deliver(home, work, body="kiwi")
    start(home)
    assert subjects(start(home, **ONLY_HOME).search("kiwi OR mango"))[0] == "rare"


def test_no_file_of_a_forbidden_account_is_opened(home, account, work, monkeypatch):
    for each in (account, work):
        deliver(home, each, body="kiwi")
    monkeypatch.setenv(*next(iter(ONLY_HOME.items())))
    output = subprocess.check_output([sys.executable, "-c", TRACED, home.path], cwd=ROOT, text=True)
    assert f"{account}/INBOX.mbox" in output
    assert work not in output


def test_two_servers_and_a_command_keep_up_while_mail_arrives(home, account, work, start):
    deliver(home, account, body="kiwi")
    wide, narrow = (start(home, background=True, **each) for each in ({}, ONLY_HOME))
    for n in range(1, 21):
        for each in (account, work):
            deliver(home, each, body="kiwi")
        assert (wide.search("kiwi")["total"], narrow.search("kiwi")["total"]) == (2 * n + 1, n + 1)
        if n == 10:
            command = run_cli("--demo-home", home.path, "--json", "index")
            assert json.loads(command.stdout)["indexed"] == 21
    wait_for(lambda: wide.search() and wide.status()["state"] == "current")
    assert narrow.status()["indexed"] == 21

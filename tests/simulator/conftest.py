import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from apple_mail_bridge.simulator.compose import compose
from apple_mail_bridge.simulator.home import MailHome

ROOT = Path(__file__).parents[2]
PRELUDE = """
const Mail = Application("Mail");
const cloud = Mail.accounts.byName("Cloud"), gmail = Mail.accounts.byName("Gmail");
const inbox = cloud.mailboxes.byName("INBOX");
function attempt(read) { try { return read(); } catch (error) { return error.errorNumber; } }
"""


@pytest.fixture
def blank(tmp_path):
    return MailHome.create(tmp_path / "blank home")


@pytest.fixture
def world(blank):
    """A store with one of everything. Its fields are account ids and rowids."""
    cloud = blank.add_account("Cloud", ["me@cloud.example", "alias@cloud.example"], "icloud")
    gmail = blank.add_account("Gmail", "me@gmail.example", "gmail")
    work = blank.add_account("Work", "me@work.example", "exchange", {"Saapuneet": "inbox"})
    blank.add_account("Off", "me@off.example", enabled=False)
    local = blank.add_account("On My Mac", kind="local", mailboxes={"Taxes": None})
    for path in ("Clients", "Clients/Zürich", "Implicit/Child"):
        blank.add_mailbox(cloud, path)

    def add(account, mailbox, day, subject, options=(), **fields):
        raw = compose(subject=subject, date=datetime(2026, 3, day, tzinfo=UTC), **fields)
        return blank.add_message(account, mailbox, raw, **dict(options))

    return SimpleNamespace(
        cloud=cloud,
        gmail=gmail,
        work=work,
        old=add(cloud, "INBOX", 1, "Invoice one", message_id="one@x.example", body="First\nbody"),
        new=add(
            cloud,
            "INBOX",
            2,
            "Re: Lunch",
            {"read": False, "flag": 3, "storage": "partial"},
            sender='"Bell, Bo" <bo@x.example>',
            to=["Ann <ann@x.example>", "cy@x.example"],
            attachments=[("Menü.pdf", "application/pdf", b"%PDF menu")],
        ),
        nested=add(cloud, "Clients/Zürich", 3, "Nested"),
        labelled=add(gmail, "INBOX", 4, "Labelled"),
        remote=add(work, "Saapuneet", 5, "Remote", {"storage": "none"}, body="On the server"),
        local=add(local, "Taxes", 6, "Local"),
    )


@pytest.fixture
def osascript(blank):
    def run(*arguments, stdin="", home=blank.path):
        return subprocess.run(
            [sys.executable, "-m", "apple_mail_bridge.simulator", "-l", "JavaScript", *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "HOME": str(home)},
            cwd=ROOT,
            timeout=60,
            check=False,
        )

    return run


@pytest.fixture
def evaluate(world, blank, osascript):
    """The values of some expressions; one that raises gives its error number."""

    def run(*expressions, **switches):
        blank.set_switches(**switches)
        reads = ", ".join(f"attempt(() => {expression})" for expression in expressions)
        ids = f"const ids = {json.dumps(vars(world))};"
        done = osascript("-", stdin=f"{PRELUDE}{ids}\nJSON.stringify([{reads}])")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def check(evaluate):
    """Assert that each expression has the value beside it."""

    def run(expected, **switches):
        assert dict(zip(expected, evaluate(*expected, **switches), strict=True)) == expected

    return run

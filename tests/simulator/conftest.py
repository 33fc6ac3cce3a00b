import email.policy
import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from apple_mail_bridge.simulator.compose import compose
from apple_mail_bridge.simulator.home import MailHome
from apple_mail_bridge.store.layout import find_emlx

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


@pytest.fixture
def script(world, blank, osascript):
    """Run statements, with `recipes.js` at hand, and give what they return or the error number."""
    recipes = Path(__file__).with_name("recipes.js").read_text(encoding="utf-8")

    def run(body, **switches):
        blank.set_switches(**switches)
        ids = f"const ids = {json.dumps(vars(world))};"
        call = f"JSON.stringify(attempt(() => {{ {body} }}) ?? null)"
        done = osascript("-", stdin=f"{PRELUDE}{ids}\n{recipes}\n{call}")
        if done.returncode == -signal.SIGKILL:
            return "killed"
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def stored(blank):
    """What a mailbox holds on disk, by rowid. It fails on a row without its file."""

    def read(account, path):
        found = {}
        with blank.batch() as db:
            for (rowid,) in db.execute("SELECT ROWID FROM messages").fetchall():
                if (account, path) in [(box.account_id, box.path) for box in blank.holders(rowid)]:
                    with open(find_emlx(blank.data_folder(rowid), rowid), "rb") as file:
                        raw = file.read(int(file.readline()))
                    found[rowid] = email.message_from_bytes(raw, policy=email.policy.default)
        return found

    return read

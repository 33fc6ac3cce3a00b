"""Holds the programs to what osascript and Mail demand, where a test engine would not."""

import re
import subprocess
import sys

import anyio
import pytest

from apple_mail_bridge.bridge.programs import JXA_FOLDER, Bridge
from apple_mail_bridge.core.budget import Budget
from apple_mail_bridge.core.settings import load_settings
from apple_mail_bridge.simulator.home import MailHome

# A `const` of one of these names does not compile, and a function replaces the real thing.
JXA_GLOBALS = (
    "$ Application Automation Library ObjC ObjectSpecifier Path Progress Ref console delay"
)
# osascript and applets call functions of these names by themselves.
HANDLERS = "idle openDocuments printDocuments quit reopen"
PROGRAMS = sorted(JXA_FOLDER.glob("*.js"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_program_suits_the_osascript_of_macos_13(program):
    text = program.read_text(encoding="ascii")
    declared = re.findall(r"(?m)^(?:function\*?|class|const|let|var) ([\w$]+)", text)
    assert not set(declared) & {*JXA_GLOBALS.split(), *HANDLERS.split()}
    assert not re.search(r"\(\?<[=!]", text), "its regular expressions have no lookbehind"


def test_the_simulator_lacks_what_macos_13_lacks(tmp_path):
    script = "[Object.groupBy, new Set().union, [].keys().map, [].at].map((one) => typeof one)"
    command = [sys.executable, "-m", "apple_mail_bridge.simulator", "-l", "JavaScript", "-e"]
    home = {"HOME": str(MailHome.create(tmp_path).path)}
    printed = subprocess.check_output([*command, script], env=home, text=True)
    assert printed == "undefined, undefined, undefined, function\n"


def test_an_account_that_fails_does_not_cost_another_its_mailboxes(tmp_path):
    home = MailHome.create(tmp_path)
    home.add_account("Home", "me@home.example")
    home.set_switches(failing_properties=["Mailbox.account"])
    settings = load_settings({"APPLE_MAIL_ACCOUNTS": "me@home.example"}, home.path)
    reply = anyio.run(lambda: Bridge(settings, Budget()).run("catalog", mailboxes=True))
    assert {"inbox", "trash"} <= {box["role"] for box in reply["mailboxes"]}

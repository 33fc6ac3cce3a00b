import os
import subprocess
import sys

import pytest

from apple_mail_bridge.simulator.switches import WRITE_OTHER_SIDE, Switches

# Advances time in a process that dies at its Nth rename, link or removal of a file.
DYING = """
import os, sys
from apple_mail_bridge.simulator.home import MailHome
steps = iter(range(int(sys.argv[2])))
def watch(event, arguments):
    if event in ("os.rename", "os.link", "os.remove") and next(steps, None) is None:
        os._exit(9)
sys.addaudithook(watch)
MailHome(sys.argv[1]).advance(1000)
"""


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(
    ("kind", "seen"), [("timeout", -1712), ("kill", "killed"), ("crash", -609)]
)
def test_a_fault_strikes_before_or_after_the_effect(script, blank, kind, when, seen):
    fault = {"fault_kind": f"{kind}_{when}", "fault_on": "send", "fault_at_event": 1}
    assert script("begin().send()", **fault) == seen
    assert len(blank.delivered()) == (when == "after")
    assert [each["term"] for each in blank.faults()] == ["send"]


def test_a_fault_can_wait_for_a_later_run(script, blank):
    blank.set_switches(fault_in_run=2, fault_at_event=1, fault_kind="kill_after")
    assert [script("return Mail.name()") for _ in range(4)] == ["Mail", "killed", "Mail", "Mail"]
    assert blank.runs()[-1]["seconds"] < 1


def test_a_seed_repeats_its_faults(script):
    body = "return Array.from({length: 30}, () => attempt(() => Mail.name()))"
    fault = {"fault_seed": 7, "fault_probability": 0.3, "fault_kinds": ["timeout_before"]}
    first = script(body, **fault)
    assert set(first) == {"Mail", -1712}
    assert script(body) != first == script(body, **fault)


@pytest.mark.parametrize("step", range(5))
def test_a_kill_inside_a_change_tears_nothing(script, blank, stored, world, step):
    body = "Mail.duplicate(old, {to: drafts}); Mail.move(old, {to: box(cloud, 'Archive')})"
    script(body, move_seconds=500)
    command = [sys.executable, "-c", DYING, blank.path, str(step)]
    assert subprocess.run(command, check=False).returncode == 9
    stored(world.cloud, "INBOX")
    blank.advance(1000)
    assert [len(stored(world.cloud, path)) for path in ("INBOX", "Drafts", "Archive")] == [1, 1, 1]


def test_reading_leaves_no_state(script, blank):
    script("inbox.messages.subject()")
    assert not any("state" in name for name in os.listdir(blank.path))


def test_each_other_side_differs_from_the_default():
    assert all(Switches.from_values(side) != Switches() for side in WRITE_OTHER_SIDE)

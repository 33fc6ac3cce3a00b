import subprocess
import sys

import pytest

from apple_mail_bridge.simulator import costs


def timed(statement):
    return f"{{ const start = Date.now(); {statement}; return new Date() - start; }}"


def test_scripts_see_the_virtual_clock(evaluate, blank):
    by_id, delay, body = evaluate(
        timed("for (let i = 0; i < 100; i++) inbox.messages.byId(ids.old).subject()"),
        timed("delay(600)"),
        timed("inbox.messages.byId(ids.old).content()"),
        slowdown=2,
    )
    assert (by_id, delay, body) == pytest.approx((1600, 600_000, 650), abs=2)
    run = blank.runs()[-1]
    assert run["events"] == 101
    assert run["seconds"] == pytest.approx(602.25 + costs.START_UP, abs=0.01)


def test_costs_reproduce_the_measurements():
    def bulk(count, *terms):
        return sum(0.085 + costs.column("Message", term, count) for term in terms)

    assert bulk(52_000, "id") == pytest.approx(0.54, rel=0.1)
    assert bulk(43_000, "id", "dateReceived") == pytest.approx(1.5, rel=0.1)
    assert bulk(43_000, "subject", "sender") == pytest.approx(3.5, rel=0.1)
    assert 40 < bulk(52_000, "messageSize") < 53
    assert bulk(43_000, "messageId") > 15
    assert 0.5 < costs.indexing(17_500) < 3
    assert costs.whose("subject", 43_000) == pytest.approx(57, rel=0.1)


def test_a_slow_event_times_out(check):
    check({"inbox.messages.content()": -1712, "Mail.name()": "Mail"}, slowdown=500)


def test_a_denial_fails_every_event(check):
    check({"Mail.running()": True, "Mail.name()": -1743}, automation_allowed=False)


def test_only_an_event_launches_mail(check, blank):
    check({"Mail.running()": False}, running=False)
    check({"(Mail.name(), Mail.running())": True})
    assert [run["launched"] for run in blank.runs()] == [False, True]


def test_a_fault_hits_one_event(evaluate):
    names = evaluate(*["Mail.name()"] * 3, fault_at_event=2, fault_number=-609)
    assert names == ["Mail", -609, "Mail"]


def test_failing_mailboxes_columns_and_properties(check):
    check(
        {
            "cloud.mailboxes.byName('Clients/Zürich').messages.id()": -10000,
            "inbox.messages.flagIndex()": -10000,
            "inbox.messages.byId(ids.new).flagIndex()": 3,
            "inbox.messages.byId(ids.new).mailbox.name()": -10000,
        },
        failing_mailboxes=["Clients/Zürich"],
        failing_columns=["flagIndex"],
        failing_properties=["Message.mailbox"],
    )


def test_new_mail_shifts_one_column_against_another(evaluate):
    ids, subjects = evaluate(
        "inbox.messages.id()", "inbox.messages.subject()", new_mail_after_column=1
    )
    assert (len(ids), subjects) == (2, ["Just arrived", "Re: Lunch", "Invoice one"])


def test_a_hanging_run_can_be_killed(blank, monkeypatch):
    blank.set_switches(hang_seconds=60)
    monkeypatch.setenv("HOME", str(blank.path))
    command = [sys.executable, "-m", "apple_mail_bridge.simulator", "-l", "JavaScript"]
    with subprocess.Popen([*command, "-e", "Application('Mail').name()"]) as child:
        while blank.hanging_pid() is None:
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.02)
        child.kill()
    assert (blank.hanging_pid(), blank.runs()) == (child.pid, [])

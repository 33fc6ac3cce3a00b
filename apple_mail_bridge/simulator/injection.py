"""Decides which events meet a fault, and makes it strike."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from apple_mail_bridge.simulator import costs, files
from apple_mail_bridge.simulator.faults import TIMED_OUT, Crash, EventError
from apple_mail_bridge.simulator.live.process import MailProcess
from apple_mail_bridge.simulator.switches import Switches


class Injector:
    def __init__(self, home: str, switches: Switches, process: MailProcess) -> None:
        self._home, self._switches, self._process = home, switches, process
        self._run: int | None = None
        self._skipped = 0

    @contextmanager
    def around(self, event: int, term: str | None) -> Iterator[None]:
        """Encloses the handling of one event."""
        kind = self._choose(event, term)
        if kind is None:
            yield
            return
        entry = {"kind": kind, "event": event, "term": term, "pid": os.getpid()}
        files.append_line(f"{self._home}/{files.FAULTS}", entry)
        if kind.endswith("_after"):
            with suppress(EventError):  # The answer is lost, whatever it was.
                yield
        self._strike(kind)

    def _choose(self, event: int, term: str | None) -> str | None:
        switches = self._switches
        if self._run is None and (switches.fault_in_run or switches.fault_probability):
            self._process.edit().runs += 1
            self._run = self._process.state.runs
        if switches.fault_on not in ("", term):
            self._skipped += 1
            return None
        if switches.fault_in_run not in (0, self._run):
            return None
        if event - self._skipped == switches.fault_at_event:
            return switches.fault_kind
        if switches.fault_probability and switches.fault_kinds:
            from random import Random

            chance = Random(f"{switches.fault_seed} {self._run} {event}")
            if chance.random() < switches.fault_probability:
                return chance.choice(switches.fault_kinds)
        return None

    def _strike(self, kind: str) -> NoReturn:
        if kind == "error":
            raise EventError(self._switches.fault_number)
        if kind.startswith("crash"):
            raise Crash
        if kind.endswith("_after"):  # Later events wait behind the abandoned one (measured).
            self._process.edit().busy_until = self._process.state.now + costs.ABANDONED_EVENT
        if kind.startswith("kill"):
            import signal

            self._process.commit()
            os.kill(os.getpid(), signal.SIGKILL)
        raise EventError(TIMED_OUT)

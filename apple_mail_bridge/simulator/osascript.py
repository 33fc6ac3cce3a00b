"""The command line of `osascript`: its arguments, output and exit codes."""

import os
import sys
import time
from typing import NoReturn

from apple_mail_bridge.simulator import files
from apple_mail_bridge.simulator.engine import run_script, write
from apple_mail_bridge.simulator.events import Session
from apple_mail_bridge.simulator.faults import NotModelled
from apple_mail_bridge.simulator.switches import Switches

_USAGE = "usage: osascript [-l language] [-e script] [-s {ehso}] [programfile] [argument ...]\n"
SIMULATOR_FAILED = 70
"""The exit code of a failure that is the simulator's own; `osascript` never uses it."""


def main(arguments: list[str]) -> int:
    try:
        options, argv = _parse(arguments)
    except ValueError as error:
        write(2, f"osascript: {error}\n{_USAGE}")
        return 2
    file = None if options["e"] or not argv else argv.pop(0)
    try:
        source = "\n".join(options["e"]) if options["e"] else _read_program(file)
    except OSError as error:
        write(2, f"osascript: {file}: {error.strerror}\n")
        return 1
    home = os.path.expanduser("~")
    try:
        if options["l"][-1:] != ["JavaScript"]:
            raise ValueError("only `-l JavaScript` is modelled")
        session = Session(home, Switches.load(home))
    except ValueError as error:
        write(2, f"simulator: {error}\n")
        return SIMULATOR_FAILED
    outcome = run_script(source, argv, session, lambda error: _abort(session, error))
    session.finish()
    _log(session)
    if outcome.error is not None:
        place = f"{file}: " if file not in (None, "-") else ""
        write(2, f"{place}execution error: {outcome.error}\n")
        return 1
    if outcome.output is not None:
        write(1, outcome.output + "\n")
    return 0


def _parse(arguments: list[str]) -> tuple[dict[str, list[str]], list[str]]:
    """Options end at the first other word, so a `--` after a file reaches `argv` (measured)."""
    options: dict[str, list[str]] = {"l": [], "e": [], "s": []}
    rest = list(arguments)
    while rest and rest[0].startswith("-") and rest[0] != "-":
        word = rest.pop(0)
        if word == "--":
            break
        if word[1] not in options:
            raise ValueError(f"illegal option -- {word[1]}")
        if not word[2:] and not rest:
            raise ValueError(f"option requires an argument -- {word[1]}")
        options[word[1]].append(word[2:] or rest.pop(0))
    return options, rest


def _read_program(file: str | None) -> str:
    if file is None or file == "-":
        return sys.stdin.buffer.read().decode("utf-8", "replace")
    with open(file, encoding="utf-8", errors="replace") as program:
        return program.read()


def _log(session: Session) -> None:
    run = {
        "events": session.events,
        "seconds": round(session.clock.elapsed, 4),
        "pid": os.getpid(),
        "opened": session.opened,
        "launched": session.launched,
        "started": session.clock.started,
        "ended": time.time(),
    }
    files.append_line(f"{session.home}/{files.RUNS}", run)


def _abort(session: Session, error: Exception) -> NoReturn:
    try:
        if isinstance(error, NotModelled):
            write(2, f"simulator: not modelled: {error}\n")
        else:
            sys.excepthook(type(error), error, error.__traceback__)
        _log(session)
    finally:
        os._exit(SIMULATOR_FAILED)  # Anything raised here would become a JavaScript exception.

"""The one seam to Mail: a program in, its output out, one at a time and never past a deadline."""

import fcntl
import importlib.util
import math
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from apple_mail_bridge.bridge import failures
from apple_mail_bridge.core.budget import Budget
from apple_mail_bridge.core.errors import MailError
from apple_mail_bridge.core.settings import Settings

OSASCRIPT = "/usr/bin/osascript"
# An alarm survives exec, so the child ends on time even if this process is killed outright.
_WITH_ALARM = (
    "import os,signal,sys;signal.alarm(int(sys.argv[1]));os.execv(sys.argv[2],sys.argv[2:])"
)
_LOCK_POLL_SECONDS = 0.02
_SHORTEST_RUN_SECONDS = 2


@asynccontextmanager
async def turn(settings: Settings, budget: Budget) -> AsyncIterator[int]:
    """Wait for the lock that all servers share: parallel calls can wedge Mail."""
    settings.support_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(settings.support_folder / "bridge.lock", "ab") as lock:
        while True:
            if budget.left < _SHORTEST_RUN_SECONDS:
                raise failures.from_number(failures.TIMED_OUT)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                await anyio.sleep(_LOCK_POLL_SECONDS)
        yield lock.fileno()


async def run(settings: Settings, program: str, seconds: float, lock: int | None = None) -> bytes:
    """The child inherits `lock`, so that it is held for as long as an orphan lives."""
    command, environment = _interpreter(settings)
    watchdog = [sys.executable, "-I", "-S", "-c", _WITH_ALARM, str(math.ceil(seconds))]
    with anyio.move_on_after(seconds):
        finished = await anyio.run_process(
            [*watchdog, *command, "-l", "JavaScript", "-"],
            input=program.encode("ascii"),
            env=environment,
            pass_fds=() if lock is None else (lock,),
            check=False,
        )
        if finished.returncode == 0:
            return finished.stdout
        if finished.returncode != -signal.SIGALRM:
            raise failures.from_stderr(finished.stderr)
    raise failures.from_number(failures.TIMED_OUT)


def _interpreter(settings: Settings) -> tuple[list[str], dict[str, str] | None]:
    if settings.simulated:
        if importlib.util.find_spec("quickjs") is None:
            raise MailError("no_bridge", "The demo needs the extra 'demo': install it with that.")
        checkout = str(Path(__file__).parents[2])
        environment = {**os.environ, "HOME": str(settings.home), "PYTHONPATH": checkout}
        return [sys.executable, "-P", "-m", "apple_mail_bridge.simulator"], environment
    if not os.path.exists(OSASCRIPT):
        raise MailError(
            "no_bridge", f"There is no {OSASCRIPT}: Mail needs macOS, but --demo runs anywhere."
        )
    return [OSASCRIPT], None

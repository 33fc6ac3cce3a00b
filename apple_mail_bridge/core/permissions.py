"""Naming the program that macOS holds responsible for a privacy grant."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise

_OUTERMOST_APP = re.compile(r".*?\.app(?=/)")
# Framework builds of Python, and Apple's developer tools, live in apps that start nothing.
_NOT_A_HOST = re.compile(r"/Python\.app/|\.app/Contents/Developer/")


@cache
def who_needs_the_grant() -> str:
    if program := responsible_program(_ancestry()):
        return program
    launcher = os.path.realpath(os.environ.get("UV") or sys.executable)
    return f"the app that starts this server (your terminal, or under Claude Desktop {launcher})"


def responsible_program(ancestry: Sequence[str]) -> str | None:
    """`ancestry` holds the executables of this process, its parent, and so on."""
    for child, parent in pairwise(ancestry):
        if (app := _OUTERMOST_APP.match(parent)) and not _NOT_A_HOST.search(parent):
            # Claude Desktop disclaims what it starts, so the launched command is responsible.
            return child if app[0].endswith("/Claude.app") else app[0]
    return None


def _ancestry() -> list[str]:
    import psutil

    with suppress(psutil.Error):
        own = psutil.Process()
        return [process.as_dict(["exe"])["exe"] or "" for process in (own, *own.parents())]
    return []

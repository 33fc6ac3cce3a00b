"""Naming the program that macOS holds responsible for a privacy grant."""

import os
import sys


def who_needs_the_grant() -> str:
    # Claude Desktop disclaims the servers it starts, so the launched command is responsible.
    launcher = os.environ.get("UV") or os.path.realpath(sys.executable)
    return f"the app that starts this server (your terminal, or under Claude Desktop {launcher})"

"""The entry point.

A call enters by `mcp_server` or here, and `toolkit.dispatch` hands it to one of `tools`. A tool
asks a `Reader`, which is `bridge` (scripts in `jxa/`) or `index` (Mail's files, by way of
`store`). Both share `query` for the search language and `message` for MIME and HTML.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from apple_mail_bridge.cli.options import parse_command, parse_options
from apple_mail_bridge.errors import MailError
from apple_mail_bridge.service import Service
from apple_mail_bridge.settings import load_settings
from apple_mail_bridge.toolkit.dispatch import Outcome, dispatch, registered_tools
from apple_mail_bridge.toolkit.replies import error_fields
from apple_mail_bridge.version import full_version

FAILED, MISUSED, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    try:
        return _run(*parse_options(words))
    except MailError as error:
        _print_failure(Outcome(error_fields(error), failed=True), as_json="--json" in words)
        return MISUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has left, as `head` does; keep Python from complaining at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(options: argparse.Namespace, words: list[str]) -> int:
    if options.version:
        print(f"apple-mail-bridge {full_version()}")
        return 0
    if options.list_accounts:
        settings = load_settings({**os.environ, "APPLE_MAIL_ACCOUNTS": "all"}, _demo_home(options))
        settings = replace(settings, excluded_mailboxes=())
        return _run_tool(Service(settings), "list_accounts", {}, options)
    command = parse_command(words) if words else None
    service = Service(load_settings(os.environ, _demo_home(options)))
    if command:
        return _run_tool(service, command[0].name, command[1], options)
    from apple_mail_bridge.mcp_server import serve

    serve(service)
    return 0


def _run_tool(
    service: Service, name: str, arguments: dict[str, object], options: argparse.Namespace
) -> int:
    import asyncio

    outcome = asyncio.run(dispatch(service, name, arguments))
    if outcome.failed:
        _print_failure(outcome, as_json=options.json)
    elif options.json:
        _print_json(outcome)
    else:
        from apple_mail_bridge.cli.render import render

        render(registered_tools()[name], outcome.reply)
    return FAILED if outcome.failed or outcome.reply.get("ok") is False else 0


def _print_json(outcome: Outcome) -> None:
    sys.stdout.buffer.write(f"{outcome.text}\n".encode())
    sys.stdout.buffer.flush()


def _print_failure(outcome: Outcome, *, as_json: bool) -> None:
    if as_json:
        _print_json(outcome)
    else:
        print(f"{outcome.reply['error']}: {outcome.reply['message']}", file=sys.stderr)


def _demo_home(options: argparse.Namespace) -> Path | None:
    if options.demo_home:
        home: Path = options.demo_home.expanduser().resolve()
        if not (home / "Library/Mail").is_dir():
            raise MailError("bad_settings", "--demo-home needs a folder that holds Library/Mail.")
        return home
    if not options.demo and not options.demo_mail:
        return None
    from apple_mail_bridge.simulator import demo

    return demo.imported_home(options.demo_mail) if options.demo_mail else demo.demo_home()

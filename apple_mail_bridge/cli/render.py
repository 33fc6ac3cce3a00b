"""Any tool's reply, laid out for a person. Every value is cleaned and never read as markup."""

import sys
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from apple_mail_bridge.message.visible import clean, clean_line
from apple_mail_bridge.toolkit.definition import Reply

_PIPED_WIDTH = 200
_BAR_CELLS = 30
_FOR_AGENTS = {"untrusted", "untrusted_end", "partial", "stop_reason", "scanned", "group_by"}
_SENTENCES = ("grants", "note", "partial_reason")
# These are copied and pasted, so they are never cut.
_WHOLE = {"id", "date", "check", "ok", "role"}


def render(reply: Reply, columns: Sequence[str]) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else _PIPED_WIDTH)
    lists = {name: value for name, value in reply.items() if _is_rows(value)}
    for name, rows in lists.items():
        if len(lists) > 1 and rows:
            console.print(Text(f"\n{_label(name).capitalize()}", "bold cyan"))
        if any("body" in row or "open_threads" in row for row in rows):
            for row in rows:
                _print_card(console, row)
        elif rows:
            console.print(_table(rows, columns))
        elif not any(lists.values()):
            console.print(f"No {_label(name)}.")
    if "text" in reply:
        console.print(Text(f"{clean(reply['text'])}\n"), soft_wrap=True)
    shown_apart = {*_FOR_AGENTS, *_SENTENCES, *lists, "next_cursor", "text"}
    facts = [
        f"{_label(name)} {_text(value)}"
        for name, value in reply.items()
        if name not in shown_apart and value is not None
    ]
    console.print(Text(" · ".join(facts), style="dim"), soft_wrap=True)
    for sentence in filter(None, map(reply.get, _SENTENCES)):
        console.print(Text(clean_line(sentence), style="yellow"), soft_wrap=True)
    if "next_cursor" in reply:
        console.print(Text(f"--cursor {reply['next_cursor']}", style="dim"), soft_wrap=True)


def _is_rows(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def _table(rows: Sequence[Reply], preferred: Sequence[str]) -> Table:
    present = list(dict.fromkeys(name for row in rows for name in row))
    names = [name for name in preferred if name in present] or present
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in names:
        is_number = any(type(row.get(name)) is int for row in rows)
        table.add_column(
            _label(name).capitalize(),
            justify="right" if is_number else "left",
            no_wrap=name in _WHOLE or is_number,
            overflow="fold" if name in ("detail", "addresses") else "ellipsis",
        )
    largest = max(row.get("count", 0) for row in rows) if "key" in names else 0
    for row in rows:
        cells = [_cell(name, row) for name in names]
        if largest:
            cells.append(Text("█" * round(_BAR_CELLS * row["count"] / largest) or "▏", "cyan"))
        table.add_row(*cells)
    return table


def _cell(name: str, row: Reply) -> Text:
    value = row.get(name)
    if name == "ok":
        return Text("yes", "green") if value else Text("NO", "bold red")
    if name == "date":
        return Text(_text(value)[:16].replace("T", " "))
    if name == "subject":
        marks = ("● " if row.get("unread") else "") + ("⚑ " if row.get("flag") else "")
        cell = Text.assemble((marks, "cyan"), (_text(value), "bold" if row.get("unread") else ""))
        if row.get("snippet"):
            cell.append(f"\n{_text(row['snippet'])}", "dim")
    else:
        cell = Text(_text(value), "dim" if name == "id" else "")
    cell.no_wrap = name in ("subject", "from", "mailboxes")
    return cell


def _print_card(console: Console, card: Reply) -> None:
    console.rule(style="dim")
    for name, value in card.items():
        if name != "body" and value:
            shown = (
                "".join(f"\n  {_item(row)}" for row in value) if _is_rows(value) else _text(value)
            )
            heading = (f"{_label(name).capitalize()}: ", "dim")
            line = Text.assemble(heading, (shown, "bold" if name in ("subject", "name") else ""))
            console.print(line, soft_wrap=True)
    if "body" in card:
        console.print(Text(f"\n{clean(card['body'])}\n"), soft_wrap=True)


def _item(listed: Reply) -> str:
    if "part" not in listed:
        return " · ".join(map(_text, listed.values()))
    state = f"{listed['size']:,} bytes" if listed["downloaded"] else "not downloaded"
    return f"{_text(listed['name'])} (part {listed['part']}, {state})"


def _label(name: str) -> str:
    return name.replace("_", " ")


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{_label(name)} {_text(inner)}" for name, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else clean_line(str(value))

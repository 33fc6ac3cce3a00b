"""One server's entry in one client: as text to paste, and merged into the client's file."""

import json
import shlex
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any

import tomlkit

from apple_mail_bridge.core.errors import MailError, quoted
from apple_mail_bridge.core.settings import GROUP_VARIABLES
from apple_mail_bridge.setup.clients import Client


@dataclass(frozen=True)
class Registration:
    client: Client
    name: str
    command: list[str]
    variables: Mapping[str, str]

    @property
    def entry(self) -> dict[str, Any]:
        program, *args = self.command
        env = dict(self.variables)
        return {**dict(self.client.fixed), "command": program, "args": args, "env": env}

    def to_paste(self) -> str:
        """The client's own command if it has one, or else the content of its file."""
        if not self.client.add_command:
            return self.merged_into("").rstrip()
        # Claude Code would take a name after --env for one more variable.
        pairs = [word for pair in self.variables.items() for word in ("--env", "=".join(pair))]
        return shlex.join([*self.client.add_command, self.name, *pairs, "--", *self.command])

    def merged_into(self, text: str) -> str:
        """Raises `ValueError` if `text` is not a configuration of this client."""
        is_toml = self.client.file_name.endswith(".toml")
        document = tomlkit.parse(text) if is_toml else json.loads(text.strip() or "{}")
        entry = _table(_table(document, self.client.table), self.name)
        if entry and "APPLE_MAIL_ACCOUNTS" not in _table(entry, "env"):
            raise MailError(
                "bad_settings",
                f"{self.client.file} has another server called {quoted(self.name)}: remove it, "
                "or choose a different --name.",
            )
        if not self._update(entry):
            return text
        if is_toml:
            return tomlkit.dumps(document)
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"

    def _update(self, entry: MutableMapping[str, Any]) -> bool:
        """A capability that was not chosen goes; limits and the user's own keys stay."""
        changes = {k: v for k, v in self.entry.items() if k != "env" and entry.get(k) != v}
        entry.update(changes)
        env = _table(entry, "env")
        before = dict(env)
        for name in set(GROUP_VARIABLES.values()) - set(self.variables):
            env.pop(name, None)
        env.update(self.variables)
        return bool(changes) or dict(env) != before


def _table(parent: object, key: str) -> MutableMapping[str, Any]:
    if isinstance(parent, MutableMapping):
        parent.setdefault(key, {})
        if isinstance(table := parent[key], MutableMapping):
            return table
    raise ValueError(f"no table of settings at {quoted(key)}")

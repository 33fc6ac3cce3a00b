"""MCP prompts: Markdown files, ours and the user's own."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from apple_mail_bridge.errors import MailError
from apple_mail_bridge.message import charsets
from apple_mail_bridge.message.visible import clean
from apple_mail_bridge.settings import Settings

_BUILT_IN = Path(__file__).parents[1] / "prompts"
# {{name}} must be given; {{name|text}} falls back to the text.
_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*(?:\|([^{}]*))?\}\}")
_LARGEST_BYTES = 100_000


class Prompt(NamedTuple):
    name: str
    text: str

    @property
    def description(self) -> str:
        return self.text.strip().partition("\n")[0].lstrip("# ").strip()[:200]

    @property
    def arguments(self) -> dict[str, bool]:
        """Each name, and whether it is required."""
        found = list(_PLACEHOLDER.finditer(self.text))
        return {m[1]: any(o[1] == m[1] and o[2] is None for o in found) for m in found}

    def filled(self, values: Mapping[str, str]) -> str:
        for name, is_required in self.arguments.items():
            if is_required and not values.get(name):
                raise MailError("invalid_argument", f"The prompt {self.name} needs {name}.")
        return _PLACEHOLDER.sub(lambda m: values.get(m[1]) or m[2].strip(), self.text)


def load_prompts(settings: Settings) -> dict[str, Prompt]:
    """A file of the user's takes the place of ours with the same name."""
    paths = [
        path
        for folder in (_BUILT_IN, settings.support_folder / "prompts")
        for path in sorted(folder.glob("[!.]*.[mM][dD]"))
        if path.is_file() and path.stat().st_size <= _LARGEST_BYTES
    ]
    prompts = [Prompt(path.stem, clean(charsets.decode(path.read_bytes(), ""))) for path in paths]
    return {prompt.name: prompt for prompt in prompts}

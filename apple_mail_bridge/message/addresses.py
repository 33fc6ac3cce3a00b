"""Mail addresses, written so that a display name cannot pose as the address."""

import re
from dataclasses import dataclass

from apple_mail_bridge.message.visible import clean_line

_NEEDS_QUOTES = re.compile('[@<>,;"＠﹫＜＞]')
_ESCAPED = re.compile(r"\\(.)")
_NAME_IN_COMMENT = re.compile(r"([^\s()]+@[^\s()]+) ?\((.*)\)")


@dataclass(frozen=True, slots=True)
class Address:
    name: str
    address: str

    def __str__(self) -> str:
        name = self.name
        if not name or name == self.address:
            return self.address
        if _NEEDS_QUOTES.search(name):
            name = '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'
        return f"{name} <{self.address}>" if self.address else name


def parse_address(text: str) -> Address:
    """Read one already decoded sender, as Mail gives it. The last `<...>` is the address."""
    text = clean_line(text)
    name, bracket, rest = text.rpartition("<")
    if bracket and rest.endswith(">"):
        name = name.rstrip()
        if len(name) > 1 and name[0] == name[-1] == '"':
            name = _ESCAPED.sub(r"\1", name[1:-1]) if "\\" in name else name[1:-1]
        return Address(name, rest[:-1].strip())
    if text.endswith(")") and len(text) < 1000 and (found := _NAME_IN_COMMENT.fullmatch(text)):
        return Address(found[2], found[1])
    return Address("", text) if "@" in text and " " not in text else Address(text, "")

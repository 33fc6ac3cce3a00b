"""Between Mail's mailbox paths and the server's names. IMAPClient sees to modified UTF-7."""

import unicodedata
from typing import TYPE_CHECKING, NamedTuple

from apple_mail_bridge.core.errors import MailError, quoted

if TYPE_CHECKING:
    from imapclient import IMAPClient

_UNSELECTABLE = {b"\\noselect", b"\\nonexistent"}


class Folder(NamedTuple):
    name: str  # As the server spells it
    flags: frozenset[bytes]  # In lower case, such as b"\\sent"

    @property
    def is_selectable(self) -> bool:
        return self.flags.isdisjoint(_UNSELECTABLE)


class Folders:
    """The server's mailboxes at one moment. Costs two round trips."""

    def __init__(self, client: "IMAPClient") -> None:
        listed = client.list_folders()
        personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
        self.prefix: str = personal[0][0] if personal else ""
        self.delimiter: str = next((mark.decode() for _, mark, _ in listed if mark), "/")
        self.all = [
            Folder(str(name), frozenset(flag.lower() for flag in flags))
            for flags, _, name in listed
        ]

    def path_of(self, name: str) -> str:
        """Mail leaves out the namespace's prefix, such as `INBOX.`."""
        return self._whole_path(name.removeprefix(self.prefix))

    def find(self, path: str) -> Folder | None:
        """None also if two names differ only in Unicode form, as Mail's path then fits both."""
        path = _canonical(path)
        found = [folder for folder in self.all if self.path_of(folder.name) == path] or [
            folder for folder in self.all if self._whole_path(folder.name) == path
        ]
        return found[0] if len(found) == 1 else None

    def name_of(self, path: str) -> str:
        if (folder := self.find(path)) is None:
            raise MailError(
                "unknown_mailbox", f"The server has no mailbox {quoted(path)}: let Mail catch up."
            )
        return folder.name

    def name_for_new(self, path: str) -> str:
        """The levels that exist keep the server's own spelling."""
        parent, _, leaf = _canonical(path).rpartition("/")
        if self.delimiter in leaf:
            raise MailError(
                "invalid_argument",
                f"This server allows no {quoted(self.delimiter)} in a mailbox's name.",
            )
        if not parent:
            return self.prefix + leaf
        above = self.find(parent)
        return (above.name if above else self.name_for_new(parent)) + self.delimiter + leaf

    def _whole_path(self, name: str) -> str:
        return _canonical(name.replace(self.delimiter, "/"))


def _canonical(path: str) -> str:
    top, slash, rest = unicodedata.normalize("NFC", path).partition("/")
    return f"{'INBOX' if top.upper() == 'INBOX' else top}{slash}{rest}"

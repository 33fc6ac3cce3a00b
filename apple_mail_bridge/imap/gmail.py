"""Gmail keeps a message once, in All Mail, Trash or Spam. Its other mailboxes are labels."""

from collections.abc import Iterable

from apple_mail_bridge.imap.folders import Folders

CAPABILITY = "X-GM-EXT-1"
# By a mailbox's special-use attribute. Drafts' label is met in two spellings.
_SYSTEM_LABELS = {
    b"\\sent": ("\\Sent",),
    b"\\drafts": ("\\Draft", "\\Drafts"),
    b"\\flagged": ("\\Starred",),
    b"\\important": ("\\Important",),
}


class Labels:
    def __init__(self, folders: Folders) -> None:
        by_path = {folders.path_of(folder.name): folder for folder in folders.all}
        self.all_mail = next((p for p, f in by_path.items() if b"\\all" in f.flags), None)
        self._apart = {p for p, f in by_path.items() if f.flags & {b"\\trash", b"\\junk"}}
        self._labels = {
            path: next((v for k, v in _SYSTEM_LABELS.items() if k in folder.flags), (folder.name,))
            for path, folder in by_path.items()
        } | {"INBOX": ("\\Inbox",)}

    def store_of(self, path: str) -> str:
        return path if path in self._apart or not self.all_mail else self.all_mail

    def label_of(self, path: str) -> str:
        return self._labels[path][0]

    def paths_of(self, labels: Iterable[str]) -> list[str]:
        held = set(map(str, labels))  # IMAPClient gives a label of digits as a number.
        return [path for path, spellings in self._labels.items() if held.intersection(spellings)]

"""Which release and commit this is. The build runs this file alone, so it imports no sibling."""

from functools import cache
from pathlib import Path

VERSION = "0.1.0"
_PACKAGE = Path(__file__).parent


@cache
def full_version() -> str:
    return f"{VERSION}+{found[:9]}" if (found := commit()) else VERSION


def commit() -> str:
    """Building a wheel, an sdist or the bundle leaves the commit in a file."""
    return _text(_PACKAGE / "COMMIT") or _commit_of_checkout(_PACKAGE.parent)


def _commit_of_checkout(root: Path) -> str:
    """Read from the files: on a Mac without developer tools, running git raises a dialog."""
    # In a linked worktree, .git is a file that names the folder.
    git = root / (_text(root / ".git").removeprefix("gitdir: ") or ".git")
    head = _text(git / "HEAD").removeprefix("ref: ")
    if not head.startswith("refs/"):
        return head
    shared = git / _text(git / "commondir")
    packed = _text(shared / "packed-refs").splitlines()
    return _text(shared / head) or next(
        (line.split()[0] for line in packed if line.endswith(f" {head}")), ""
    )


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8").strip() if path.is_file() else ""

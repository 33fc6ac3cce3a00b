"""Which release and commit this is."""

from functools import cache
from pathlib import Path

VERSION = "0.1.0"


@cache
def full_version() -> str:
    commit = _commit_of_checkout() or _commit_of_install()
    return f"{VERSION}+{commit[:9]}" if commit else VERSION


def _commit_of_checkout() -> str:
    """Read from the files: on a Mac without developer tools, running git raises a dialog."""
    git = Path(__file__).parents[1] / ".git"
    if not (git / "HEAD").is_file():
        return ""
    head = (git / "HEAD").read_text(encoding="utf-8").strip().removeprefix("ref: ")
    if not head.startswith("refs/"):
        return head
    if (git / head).is_file():
        return (git / head).read_text(encoding="utf-8").strip()
    packed = git / "packed-refs"
    lines = packed.read_text(encoding="utf-8").splitlines() if packed.is_file() else []
    return next((line.split()[0] for line in lines if line.endswith(f" {head}")), "")


def _commit_of_install() -> str:
    """An installer notes the commit when it installs from a git URL."""
    import json

    for note in Path(__file__).parents[1].glob("apple_mail_bridge-*.dist-info/direct_url.json"):
        return str(json.loads(note.read_bytes()).get("vcs_info", {}).get("commit_id", ""))
    return ""

"""Tell the parts that make up the body from the attachments."""

from collections.abc import Iterator

from apple_mail_bridge.message.mime import Part
from apple_mail_bridge.message.parameters import parse_parameters

_BODY_TYPES = ("text/plain", "text/html", "text/enriched", "message/delivery-status")
# Further renderings of the body, for other devices: neither shown nor worth listing.
_OTHER_RENDERINGS = ("text/x-amp-html", "text/watch-html")


def declared_name(part: Part) -> str:
    """The file name that the sender gave, with any encoded words still in it."""
    disposition = parse_parameters(
        part.headers.structured("content-disposition"), part.headers.guess
    )
    return disposition.get("filename") or part.parameters.get("name", "")


def is_body_text(part: Part) -> bool:
    """Whether a leaf is a rendering of the body. A multipart that would not split counts."""
    if part.type not in _BODY_TYPES:
        return part.type in _OTHER_RENDERINGS or part.type.startswith("multipart/")
    disposition = part.headers.structured("content-disposition").lower()
    if disposition.startswith("attachment"):
        return False
    # Some senders name the body itself.
    is_named = "name" in part.parameters or "filename" in disposition
    return not is_named or not part.number.strip("1.")


def body_choices(root: Part) -> Iterator[list[Part]]:
    """The parts that Mail shows, then those to read if they prove to hold no text."""
    shown = _body_parts(root, "text/html")
    yield shown
    if (fallback := _body_parts(root, "text/plain")) != shown:
        yield fallback


def _body_parts(part: Part, preferred_type: str) -> list[Part]:
    if not part.children:
        return [part] if is_body_text(part) and part.type not in _OTHER_RENDERINGS else []
    branches = [found for child in part.children if (found := _body_parts(child, preferred_type))]
    if branches and part.type == "multipart/alternative":
        for wanted in (preferred_type, "text/plain"):
            for branch in reversed(branches):
                if any(leaf.type == wanted for leaf in branch):
                    return branch
        return branches[-1]
    if branches and part.type == "multipart/related":
        return branches[0]
    return [leaf for branch in branches for leaf in branch]

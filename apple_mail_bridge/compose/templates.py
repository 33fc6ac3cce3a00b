"""The user's templates: Markdown files with placeholders, and perhaps a first line `Subject:`."""

import re
from collections.abc import Sequence
from pathlib import Path

from apple_mail_bridge.compose import quoting
from apple_mail_bridge.compose.originals import Original
from apple_mail_bridge.compose.outgoing import BODY_CHARS
from apple_mail_bridge.core.errors import MailError, quoted
from apple_mail_bridge.core.settings import Settings
from apple_mail_bridge.message import charsets
from apple_mail_bridge.message.visible import clean, clean_line
from apple_mail_bridge.toolkit import placeholders

_NAME = re.compile(r"\w[\w -]{0,59}")
_SUBJECT = re.compile(r"subject:(.*)\n*", re.IGNORECASE)


def names(settings: Settings) -> list[str]:
    paths = _folder(settings).glob("*.md")
    return sorted(path.stem for path in paths if _NAME.fullmatch(path.stem) and path.is_file())


def read(settings: Settings, name: str) -> str:
    with _existing(settings, name).open("rb") as file:
        return _bounded(clean(charsets.decode(file.read(4 * BODY_CHARS + 4), "")))


def write(settings: Settings, name: str, text: str) -> None:
    path, text = _path(settings, name), _bounded(clean(text))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    staged = path.with_suffix(".new")
    staged.write_text(text, encoding="utf-8")
    if path.exists():
        remove(settings, name)
    staged.replace(path)


def remove(settings: Settings, name: str) -> None:
    """The last version stays beside it, since nothing is ever erased."""
    path = _existing(settings, name)
    path.replace(path.with_suffix(".md.bak"))


def filled(
    settings: Settings, name: str, given: Sequence[str], original: Original | None
) -> tuple[str | None, str]:
    """The subject, if the template has one, and the body."""
    text = read(settings, name)
    values = _values_from(original) if original else {}
    for entry in given:
        key, equals, value = entry.partition("=")
        if not equals or key.strip() not in placeholders.names_in(text):
            raise MailError(
                "invalid_argument",
                f"{quoted(entry)} is not name=value for a placeholder: see list_templates.",
            )
        values[key.strip()] = clean(value).strip()
    owner = f"In values, the template {quoted(name)}"
    # Parted before it is filled, so that no value can supply a subject line.
    if subject := _SUBJECT.match(text):
        body = placeholders.fill(text[subject.end() :], values, owner)
        return clean_line(placeholders.fill(subject[1], values, owner)), body
    return None, placeholders.fill(text, values, owner)


def _values_from(original: Original) -> dict[str, str]:
    author = original.author
    name = "" if "@" in author.name else author.name
    # Directories write "Ruiz, Ana".
    given_names = name.rpartition(",")[2].split()
    return {
        "name": name,
        "first_name": given_names[0] if given_names else "",
        "address": author.address,
        "subject": original.headers.text("subject"),
        "date": quoting.date_of(original),
    }


def _bounded(text: str) -> str:
    if len(text) > BODY_CHARS:
        raise MailError("too_much", f"A template holds at most {BODY_CHARS:,} characters.")
    return text


def _folder(settings: Settings) -> Path:
    return settings.support_folder / "templates"


def _path(settings: Settings, name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise MailError(
            "invalid_argument", "A template's name is up to 60 letters, digits, spaces or hyphens."
        )
    return _folder(settings) / f"{name}.md"


def _existing(settings: Settings, name: str) -> Path:
    if not (path := _path(settings, name)).is_file():
        raise MailError(
            "invalid_argument", f"There is no template {quoted(name)}: see list_templates."
        )
    return path

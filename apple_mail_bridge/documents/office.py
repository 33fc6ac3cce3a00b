"""Word documents and PowerPoint slides, which mark up paragraphs and tables alike.

Walking the XML finds text boxes, content controls and tracked insertions too.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from apple_mail_bridge.documents.packages import Package
from apple_mail_bridge.documents.results import Text, Unreadable, joined

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A second copy for older programs, tracked removals, tab stops, and a slide's own number.
_SKIPPED = ("Fallback", "del", "moveFrom", "pPr", "fld")
_AROUND_THE_BODY = ("header", "footer", "footnotes", "endnotes", "comments")


def read_document(data: bytes) -> Text:
    package = Package(data)
    main = package.main_part
    body = package.xml(main)
    sections = [_text(body).strip()]
    for relation in _AROUND_THE_BODY:
        for part in package.related(main, relation).values():
            if text := _text(package.xml(part)).strip():
                sections.append(f"[{relation.capitalize()}]\n{text}")
    hidden = any(_is_hidden(run) and run.findtext("t") for run in body.iter("r"))
    return joined(dict.fromkeys(sections), "\n\n")._replace(hidden=hidden)


def read_slides(data: bytes) -> Text:
    slides = list(_slides(Package(data)))
    if not any(slides):
        raise Unreadable("empty")
    return joined((f"[Slide {number}]\n{text}" for number, text in enumerate(slides, 1)), "\n\n")


def _slides(package: Package) -> Iterator[str]:
    """In the order shown, which is not that of the parts' names."""
    main = package.main_part
    parts = package.related(main, "slide")
    for entry in package.xml(main).iterfind("sldIdLst/sldId"):
        part = parts[_attribute(entry, "id")]
        text = _text(package.xml(part))
        for notes in package.related(part, "notesSlide").values():
            if spoken := _text(package.xml(notes)).strip():
                text += f"[Notes]\n{spoken}"
        yield text.strip()


def _text(element: Element) -> str:
    tag = element.tag
    if tag == "t":
        return element.text or ""
    if tag in _SKIPPED or (tag == "r" and _is_hidden(element)):
        return ""
    if tag == "tr":
        cells = (" ".join(_text(cell).split()) for cell in element if not cell.tag.endswith("Pr"))
        return "\t".join(cells) + "\n"
    inner = _CHARACTERS.get(tag) or "".join(map(_text, element))
    if tag == "p" and inner:
        return f"{'- ' if element.find('pPr/numPr') is not None else ''}{inner}\n"
    return f"\n{inner}" if tag == "txbxContent" else inner


def _is_hidden(run: Element) -> bool:
    mark = run.find("rPr/vanish")
    return mark is not None and _attribute(mark, "val") not in ("0", "false", "off")


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")

"""What an element's CSS declarations mean for whether its text is seen."""

import re
from typing import NamedTuple

from apple_mail_bridge.message.html.colours import UNKNOWN, Colour, parse_colour

NORMAL_FONT_PX = 16.0
SMALLEST_FONT_PX = 3.0

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:([0-9a-f]{1,6})\s?|(.))")
_LENGTH = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)([a-z%]*)")
_FONT_SIZE = re.compile(r"(?:^|\s)(0|[\d.]+[a-z%]+)(?:[\s/]|$)")
_VALUE_WORD = re.compile(r"[a-z]{1,9}\([^()]*\)|\S+")
_SHRUNK = re.compile(
    r"scale[xy]?\(\s*(?:[\d.]+\s*,\s*)?0*(?:0|\.0\d*)\s*[,)]|translate[xy]?\(\s*-\d{4}"
)
_CLIPPED = re.compile(
    r"rect\((?:[\s,]*+[01](?:px)?){4}\s*\)|inset\(\s*(?:[5-9]\d|100)%|circle\(\s*0[^.]"
)
_PX_PER_UNIT = {
    "pt": 4 / 3,
    "em": 16,
    "rem": 16,
    "ex": 8,
    "ch": 8,
    "in": 96,
    "cm": 38,
    "mm": 3.8,
    "pc": 16,
    "%": 8,
    "vw": 8,
    "vh": 8,
}
_FONT_SCALE_PER_UNIT = {"em": 1, "%": 0.01, "ex": 0.5, "ch": 0.5}
_INHERITED = ("", "inherit", "unset", "currentcolor")
_OFFSETS = ("left", "top", "right", "bottom")
_PULLS = ("text-indent", "margin", "margin-left", "margin-top")
_OFF_SCREEN_PX = 500
_MAX_KNOWN_STYLES = 8192
_MAX_KNOWN_CHARS = 2000


class Style(NamedTuple):
    """None means inherited."""

    removed: bool = False
    """Nothing inside can be seen, whatever it sets."""
    visible: bool | None = None
    font_px: float | None = None
    font_scale: float = 1
    colour: Colour | None = None
    background: Colour | None = None
    is_block: bool = False
    keeps_lines: bool = False

    @property
    def may_hide(self) -> bool:
        """Whether text may be hidden by something other than its colour."""
        is_tiny = self.font_px is not None and self.font_px < SMALLEST_FONT_PX
        return self.removed or self.visible is False or is_tiny or self.font_scale < 1


PLAIN = Style()
KNOWN_STYLES: dict[str, Style] = {}
"""What `parse_style` has read lately, for a loop too hot to call it each time."""


def without_comments(css: str) -> str:
    return _COMMENT.sub(" ", css) if "/*" in css else css


def parse_style(css: str) -> Style:
    """Read declarations, of which later ones win. `PLAIN` itself if none of them matters."""
    style = KNOWN_STYLES.get(css) or _parse(css)
    if len(css) <= _MAX_KNOWN_CHARS:
        if len(KNOWN_STYLES) >= _MAX_KNOWN_STYLES:
            KNOWN_STYLES.clear()
        KNOWN_STYLES[css] = style
    return style


def _parse(css: str) -> Style:
    values = _declarations(css)
    font_px, font_scale = _font_size(values.get("font-size", ""))
    colour = values.get("-webkit-text-fill-color") or values.get("color", "")
    visibility = values.get("visibility", "")
    style = Style(
        removed=_is_removed(values),
        visible={"visible": True, "hidden": False, "collapse": False}.get(visibility),
        font_px=font_px,
        font_scale=font_scale,
        colour=None if colour in _INHERITED else parse_colour(colour),
        background=_background(values),
        is_block=values.get("display") in ("block", "flex", "grid", "list-item", "table"),
        keeps_lines=values.get("white-space", "").startswith(("pre", "break-spaces")),
    )
    if "text" in (values.get("background-clip"), values.get("-webkit-background-clip")):
        style = style._replace(colour=UNKNOWN)
    return PLAIN if style == PLAIN else style


def _declarations(css: str) -> dict[str, str]:
    css = without_comments(css).lower()
    if "\\" in css:
        css = _ESCAPE.sub(lambda m: m[2] or chr(min(int(m[1], 16), 0xFF)), css).lower()
    normal: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in css.split(";"):
        name, _, value = declaration.partition(":")
        value, _, priority = value.partition("!")
        name, value = name.strip(), value.strip()[:200]
        if name == "font":
            size = _FONT_SIZE.search(value)
            name, value = "font-size", size[1] if size else ""
        elif name == "background":
            name = "background-color"
        if value:
            (important if "important" in priority else normal)[name] = value
    return normal | important


def _px(value: str | None, default: float) -> float:
    found = _LENGTH.match(value) if value else None
    return float(found[1]) * _PX_PER_UNIT.get(found[2], 1) if found else default


def _is_removed(values: dict[str, str]) -> bool:
    get = values.get
    opacity = _LENGTH.match(get("opacity", ""))
    if get("display") == "none" or get("content-visibility") == "hidden":
        return True
    if opacity and float(opacity[1]) < (6 if opacity[2] == "%" else 0.06):
        return True
    overflows = (get(name, "visible") for name in ("overflow", "overflow-x", "overflow-y"))
    if any(overflow != "visible" for overflow in overflows) and any(
        _px(get(side), 9) <= 1 for side in ("height", "max-height", "width", "max-width")
    ):
        return True
    if get("position") in ("absolute", "fixed", "relative") and any(
        not -_OFF_SCREEN_PX < _px(get(side), 0) < 5 * _OFF_SCREEN_PX for side in _OFFSETS
    ):
        return True
    return (
        any(_px(get(name), 0) <= -_OFF_SCREEN_PX for name in _PULLS)
        or _SHRUNK.search(get("transform", "")) is not None
        or _CLIPPED.search(get("clip", "") + get("clip-path", "")) is not None
    )


def _font_size(value: str) -> tuple[float | None, float]:
    found = _LENGTH.match(value)
    if not found:
        return (None if value in (*_INHERITED, "smaller", "larger") else NORMAL_FONT_PX), 1
    if found[2] in _FONT_SCALE_PER_UNIT:
        return None, float(found[1]) * _FONT_SCALE_PER_UNIT[found[2]]
    return _px(value, NORMAL_FONT_PX), 1


def _background(values: dict[str, str]) -> Colour | None:
    value = values.get("background-color", "")
    if values.get("background-image", "none") != "none" or "url(" in value or "gradient" in value:
        return UNKNOWN
    if value in (*_INHERITED, "none", "initial"):
        return None
    colours = (parse_colour(word) for word in _VALUE_WORD.findall(value))
    return next((colour for colour in colours if colour is not UNKNOWN), UNKNOWN)

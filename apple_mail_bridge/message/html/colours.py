"""CSS colours, as far as needed to tell whether text stands out from its background."""

import colorsys
import re
from typing import TypeAlias

Colour: TypeAlias = tuple[float, float, float, float]
"""Red, green and blue from 0 to 255, and opacity from 0 to 1."""

WHITE: Colour = (255, 255, 255, 1)
BLACK: Colour = (0, 0, 0, 1)
UNKNOWN: Colour = (-999, -999, -999, 1)
"""A picture, or a colour that is not understood. It is like no colour, not even itself."""

_LEAST_VISIBLE_DIFFERENCE = 20
_NAMES = """
    transparent 00000000 white fff snow fffafa ivory fffff0 ghostwhite f8f8ff whitesmoke f5f5f5
    floralwhite fffaf0 mintcream f5fffa azure f0ffff aliceblue f0f8ff honeydew f0fff0
    seashell fff5ee black 000 gray 808080 grey 808080 silver c0c0c0 lightgray d3d3d3
    lightgrey d3d3d3 red f00 maroon 800000 yellow ff0 olive 808000 lime 0f0 green 008000 aqua 0ff
    cyan 0ff teal 008080 blue 00f navy 000080 fuchsia f0f magenta f0f purple 800080 orange ffa500
""".split()  # noqa: SIM905
_HEX_BY_NAME = dict(zip(_NAMES[::2], _NAMES[1::2], strict=True))
_HEX = re.compile(r"#?([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_NUMBER = re.compile(r"(\d{1,9}(?:\.\d+)?|\.\d+)(%?)")


def parse_colour(value: str) -> Colour:
    """Read a lower-case CSS colour."""
    if found := _HEX.fullmatch(_HEX_BY_NAME.get(value, value)):
        digits = found[1] if len(found[1]) > 4 else "".join(digit * 2 for digit in found[1])
        red, green, blue, alpha = bytes.fromhex(digits.ljust(8, "f"))
        return red, green, blue, alpha / 255
    numbers = [(float(number), bool(percent)) for number, percent in _NUMBER.findall(value)]
    if not value.startswith(("rgb", "hsl")) or len(numbers) not in (3, 4):
        return UNKNOWN
    opacity = min(numbers[3][0] / (100 if numbers[3][1] else 1), 1) if numbers[3:] else 1
    if value.startswith("rgb"):
        r, g, b = (
            min(number * 2.55 if percent else number, 255) for number, percent in numbers[:3]
        )
        return r, g, b, opacity
    r, g, b = colorsys.hls_to_rgb(numbers[0][0] / 360, numbers[2][0] / 100, numbers[1][0] / 100)
    return r * 255, g * 255, b * 255, opacity


def painted_over(top: Colour, below: Colour) -> Colour:
    alpha = top[3]
    if alpha == 1:
        return top
    if below == UNKNOWN:
        return UNKNOWN
    red, green, blue = (top[i] * alpha + below[i] * (1 - alpha) for i in range(3))
    return red, green, blue, 1


def is_lost_on(text: Colour, background: Colour) -> bool:
    if text == UNKNOWN or background == UNKNOWN:
        return text[3] == 0
    difference = max(
        abs(text[0] - background[0]), abs(text[1] - background[1]), abs(text[2] - background[2])
    )
    return difference * text[3] < _LEAST_VISIBLE_DIFFERENCE

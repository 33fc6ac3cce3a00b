"""The terms of Mail's scripting dictionary. The simulator refuses all others."""

import json
import os
from functools import cache
from typing import NamedTuple

with open(os.path.join(os.path.dirname(__file__), "dictionary.json"), encoding="utf-8") as _file:
    _DATA = json.load(_file)

CLASSES = frozenset[str](_DATA["classes"])
COMMANDS: dict[str, list[str]] = _DATA["commands"]
"""The names of each command's parameters."""
ENUMERATIONS: dict[str, list[str]] = _DATA["enumerations"]


class Terms(NamedTuple):
    properties: dict[str, str]
    """The type of each property; a list's ends in `[]`."""
    writable: frozenset[str]
    elements: dict[str, str]
    """The class of each collection."""


@cache
def terms(class_name: str) -> Terms:
    """What a class declares or inherits."""
    own = _DATA["classes"][class_name]
    base = terms(own["inherits"]) if "inherits" in own else Terms({}, frozenset(), {})
    return Terms(
        base.properties | own.get("readOnly", {}) | own.get("writable", {}),
        base.writable.union(own.get("writable", ())),
        base.elements | own.get("elements", {}),
    )


def blank_value(type_name: str) -> object:
    """A value of the right type, for the preferences that the simulator does not model."""
    if type_name.endswith("[]"):
        return []
    if type_name in ENUMERATIONS:
        return ENUMERATIONS[type_name][0]
    return {"text": "", "boolean": False, "integer": 0, "real": 0, "number": 0}.get(type_name)

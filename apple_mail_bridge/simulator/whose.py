"""The tests of a `whose` filter."""

import operator
from collections.abc import Callable
from typing import Any

from apple_mail_bridge.simulator import dictionary
from apple_mail_bridge.simulator.faults import CANNOT_CONVERT, NO_SUCH_OBJECT, EventError
from apple_mail_bridge.simulator.model.objects import Chain, comparable

Column = Callable[[Chain], list[object]]
"""Gives, for each member of the collection, the value at the end of a chain."""

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "_equals": operator.eq,
    "=": operator.eq,
    "_contains": operator.contains,
    "_beginsWith": str.startswith,
    "_endsWith": str.endswith,
    "_greaterThan": operator.gt,
    ">": operator.gt,
    "_greaterThanEquals": operator.ge,
    ">=": operator.ge,
    "_lessThan": operator.lt,
    "<": operator.lt,
    "_lessThanEquals": operator.le,
    "<=": operator.le,
}


def matches(test: object, class_name: str, column: Column) -> list[bool]:
    """Whether each member of a collection passes the test."""
    if not isinstance(test, dict) or not test:
        raise EventError(CANNOT_CONVERT)
    clauses = [_clause(key, operand, class_name, column) for key, operand in test.items()]
    return [all(row) for row in zip(*clauses, strict=True)]


def _clause(key: str, operand: object, class_name: str, column: Column) -> list[bool]:
    match key, operand:
        case "_and" | "_or" | "_not", [_, *_] as tests:
            rows = zip(*(matches(test, class_name, column) for test in tests), strict=True)
            return [any(row) if key == "_or" else all(row) != (key == "_not") for row in rows]
        case "_match", [{"$specifier": [["each"], _, *_] as chain}, condition]:
            return _compare(column(tuple(chain[1:])), condition)
        case "_and" | "_or" | "_not" | "_match", _:
            raise EventError(CANNOT_CONVERT)
    type_name = dictionary.terms(class_name).properties.get(key)
    if type_name is None:
        raise EventError(NO_SUCH_OBJECT)
    if type_name in dictionary.ENUMERATIONS:  # These need the `_match` form (one source).
        raise EventError(CANNOT_CONVERT)
    return _compare(column((("term", key),)), operand)


def _compare(values: list[object], condition: object) -> list[bool]:
    if not isinstance(condition, dict) or "$date" in condition:
        condition = {"_equals": condition}
    if not condition or not condition.keys() <= _OPERATORS.keys():
        raise EventError(CANNOT_CONVERT)
    checks = [(_OPERATORS[name], comparable(wanted)) for name, wanted in condition.items()]
    try:
        return [all(_passes(value, *check) for check in checks) for value in values]
    except TypeError:
        raise EventError(CANNOT_CONVERT) from None


def _passes(value: object, compare: Callable[[Any, Any], bool], wanted: object) -> bool:
    if isinstance(value, list):
        return any(_passes(item, compare, wanted) for item in value)
    if value is None:
        return compare is operator.eq and wanted is None
    return compare(comparable(value), wanted)

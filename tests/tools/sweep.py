"""Calls for every tool, built from its published schema, so that new tools are covered too."""

from collections import ChainMap


def calls(server, candidates, usual):
    """(tool, arguments): each tool bare, then with each candidate in each argument in turn.

    `candidates(name)` gives texts for the argument; `usual` has the values of required ones.
    """
    for tool in server.tools():
        properties = tool.input_schema["properties"]
        values = ChainMap(usual, dict.fromkeys(properties, "x"))
        required = tool.input_schema.get("required", ())
        bare = {name: _shaped(properties[name], values[name]) for name in required}
        yield tool.name, bare
        for name, schema in properties.items():
            for value in [*schema.get("enum", ()), *candidates(name)]:
                yield tool.name, {**bare, name: _shaped(schema, value)}


def texts(value):
    """Every string in a JSON value."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts(inner)
    elif isinstance(value, str):
        yield value


def _shaped(schema, value):
    if "enum" in schema and value == "x":
        return schema["enum"][0]
    return [value] if schema["type"] == "array" else value

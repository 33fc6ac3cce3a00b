import json


def listed_bytes(server):
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in server.tools()]
    return len(json.dumps({"tools": tools}, separators=(",", ":")).encode())


def test_the_default_tools_take_little_of_a_models_context(home, serve_bridge):
    assert listed_bytes(serve_bridge(home)) <= 8500

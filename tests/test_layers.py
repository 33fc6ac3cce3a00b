"""The folders are layers, in the order that docs/architecture.md lists them."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "apple_mail_bridge"
ROWS = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text("utf-8"), re.M)
LAYERS = [name.removesuffix(".py") for row in ROWS for name in re.findall(r"`([\w.]+)/?`", row)]


def imported(node):
    """The layers that code imports when it runs."""
    if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test):
        return
    if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(PACKAGE.name):
        yield from node.module.split(".")[1:2] or [alias.name for alias in node.names]
    for child in ast.iter_child_nodes(node):
        yield from imported(child)


def test_every_folder_is_described():
    assert sorted(LAYERS) == sorted(path.stem for path in PACKAGE.glob("[a-z]*"))


def test_imports_run_one_way():
    upward = [
        (str(path.relative_to(PACKAGE)), layer)
        for path in PACKAGE.rglob("*.py")
        for layer in imported(ast.parse(path.read_bytes()))
        if LAYERS.index(layer) < LAYERS.index(Path(path.relative_to(PACKAGE).parts[0]).stem)
    ]
    assert upward == []

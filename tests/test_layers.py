"""Imports point one way, as docs/architecture.md draws it."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "src" / "icefire"
LAYERS = [
    {"collect", "importers", "privacy", "prepare", "labels", "release"},
    {"build"},
    {"web", "baselines", "batch", "propose"},
    {"cli"},
    {"__main__"},
]
SIDEWAYS = {("importers", "collect")}


def height(part):
    """The shared modules are at the bottom."""
    return next((number for number, layer in enumerate(LAYERS, 1) if part in layer), 0)


def imports():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = ((prefix + alias.name).split(".") for alias in node.names)
                yield from ((part, name[1]) for name in names if name[0] == "icefire")


def test_imports_point_down():
    edges = {(part, used) for part, used in imports() if part != used and height(used)}
    assert {(part, used) for part, used in edges if height(part) <= height(used)} == SIDEWAYS

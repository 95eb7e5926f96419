"""Imports run one way, in the order that docs/architecture.md gives."""

import ast

import pytest
from support import ROOT

LAYERS = """errors files resources cache result port guest findings values bridge exercise handin tracing sandbox
running adapting verdict locating examining scripts exercises report judging preparation handouts checking
testing lesson classroom cli""".split()  # noqa: SIM905
ENTRY_POINTS = {"__init__", "__main__", "pytest_plugin"}
FILES = sorted((ROOT / "pyport").rglob("*.py"))


def layer_of(file):
    return file.relative_to(ROOT / "pyport").parts[0].removesuffix(".py")


def imported(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_part_has_its_place():
    assert {layer_of(file) for file in FILES} - ENTRY_POINTS == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_part_imports_only_from_those_before_it(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    upward = [
        (file.name, name)
        for file in FILES
        if layer_of(file) == layer
        for name in imported(file)
        if name.startswith("pyport.") and name.split(".")[1] in later
    ]
    assert upward == []


def test_the_guest_needs_no_pyport_and_only_python_3_7():
    for file in (file for file in FILES if layer_of(file) == "guest"):
        ast.parse(file.read_bytes(), feature_version=(3, 7))
        assert not [name for name in imported(file) if name.startswith("pyport")], file


def test_the_verdict_cannot_run_anything():
    names = {name for file in FILES if layer_of(file) == "verdict" for name in imported(file)}
    assert not {name for name in names if name.startswith("pyport.sandbox") or name.endswith((".Session", ".Bench"))}

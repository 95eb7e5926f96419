"""The top-level statements of a Python hand-in on which one of its functions or loops depends."""

import ast
from collections.abc import Collection
from dataclasses import replace

from pyport.handin.code import Block
from pyport.handin.python import PythonCode
from pyport.result import Place


def statements_behind(code: PythonCode, block: Block, files: Collection[str]) -> list[tuple[Place, ast.stmt]]:
    """Those that hold it or a helper of it, and those that set a name which any of these takes from outside."""
    blocks = code.with_helpers(block, files)
    names = {name for each in blocks for name in each.facts.outer_names}
    pieces = [found for file in files if file in code.modules for found in code.modules[file].pieces]
    top = [(replace(unit, line=node.lineno), node) for unit, piece in pieces if piece.tree for node in piece.tree.body]

    def holds_a_block(place: Place, node: ast.stmt) -> bool:
        in_unit = (each.place for each in blocks if (each.place.file, each.place.cell) == (place.file, place.cell))
        return any(node.lineno <= (each.line or 0) <= (node.end_lineno or 0) for each in in_unit)

    return [(place, node) for place, node in top if holds_a_block(place, node) or not names.isdisjoint(_set_by(node))]


def _set_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name):
            return [name]
        case ast.Assign(targets=inner) | ast.Tuple(elts=inner) | ast.List(elts=inner):
            return [name for each in inner for name in _set_by(each)]
        case ast.AugAssign(target=part) | ast.AnnAssign(target=part) | ast.Subscript(value=part):
            return _set_by(part)
    return []

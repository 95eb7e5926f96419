"""A copy of the guest that a course's older Python can read."""

import ast
from pathlib import Path


class _WithoutAnnotations(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.Assign([node.target], node.value or ast.Constant(None), lineno=node.lineno)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if node.module == "__future__":
            node.names = [ast.alias("absolute_import"), ast.alias("print_function")]
        return node


def copy_guest(source: Path, target: Path) -> None:
    target.mkdir()
    for file in source.glob("*.py"):
        tree = _WithoutAnnotations().visit(ast.parse(file.read_bytes()))
        (target / file.name).write_text(ast.unparse(tree), encoding="utf-8")

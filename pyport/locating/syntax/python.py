"""Python's own tree, turned into ours."""

import ast
import re
import warnings
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from pyport.locating.syntax import tree
from pyport.locating.syntax.tree import Form, Node

_OPERATORS: dict[type, tuple[str, int]] = {
    ast.Or: ("or", tree.OR),
    ast.And: ("and", tree.AND),
    ast.Not: ("not", tree.NOT),
    ast.Eq: ("==", tree.COMPARISON),
    ast.NotEq: ("!=", tree.COMPARISON),
    ast.Lt: ("<", tree.COMPARISON),
    ast.LtE: ("<=", tree.COMPARISON),
    ast.Gt: (">", tree.COMPARISON),
    ast.GtE: (">=", tree.COMPARISON),
    ast.Is: ("is", tree.COMPARISON),
    ast.IsNot: ("is not", tree.COMPARISON),
    ast.In: ("in", tree.COMPARISON),
    ast.NotIn: ("not in", tree.COMPARISON),
    ast.BitOr: ("|", tree.BIT_OR),
    ast.BitXor: ("^", tree.BIT_XOR),
    ast.BitAnd: ("&", tree.BIT_AND),
    ast.LShift: ("<<", tree.SHIFT),
    ast.RShift: (">>", tree.SHIFT),
    ast.Add: ("+", tree.SUM),
    ast.Sub: ("-", tree.SUM),
    ast.Mult: ("*", tree.PRODUCT),
    ast.MatMult: ("@", tree.PRODUCT),
    ast.Div: ("/", tree.PRODUCT),
    ast.FloorDiv: ("//", tree.PRODUCT),
    ast.Mod: ("%", tree.PRODUCT),
    ast.USub: ("-", tree.SIGN),
    ast.UAdd: ("+", tree.SIGN),
    ast.Invert: ("~", tree.SIGN),
    ast.Pow: ("**", tree.POWER),
}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_INDENTED = "if 1:\n"


def parse(source: str) -> Node | None:
    """The block of these lines, which may be indented as a whole. None if they cannot be read."""
    # In ASCII, Python's columns are positions in the text.
    plain = source if source.isascii() else re.sub(r"[^\0-\x7f]", "_", source)
    opening = _INDENTED if plain[:1] in (" ", "\t") else ""
    try:
        with warnings.catch_warnings(action="ignore"):
            body: Any = ast.parse(opening + plain).body
        return _Reader(source, bool(opening)).block(body[0].body if opening else body)
    except (SyntaxError, ValueError, RecursionError, MemoryError, IndexError):
        return None


class _Reader:
    def __init__(self, source: str, opened: bool) -> None:
        self.source = source
        self.line_starts = [0] * (1 + opened) + [0, *accumulate(len(line) + 1 for line in source.split("\n"))]

    def block(self, statements: Sequence[ast.stmt]) -> Node:
        children = [self.read(statement) for statement in statements]
        return Node("block", self.source, children[0].start, children[-1].end, children)

    def read(self, node: Any) -> Node:
        start = self.line_starts[node.lineno] + node.col_offset
        end = self.line_starts[node.end_lineno] + node.end_col_offset

        def make(form: Form, parts: Sequence[Any] = (), label: str = "", strength: int = tree.ATOM) -> Node:
            children = [part if isinstance(part, Node) else self.read(part) for part in parts]
            return Node(form, self.source, start, end, children, label, strength)

        match node:
            case ast.Name() | ast.arg():
                return make("name", label=self.source[start:end].partition(":")[0].strip())
            case ast.Constant(value=value):
                is_number = type(value) in (int, float, complex)
                return make("number" if is_number else "text", (), self.source[start:end], tree.NUMBER)
            case ast.BinOp():
                return self.chain([node.left, node.right], [node.op])
            case ast.BoolOp():
                return self.chain(node.values, [node.op] * (len(node.values) - 1))
            case ast.Compare():
                return self.chain([node.left, *node.comparators], node.ops)
            case ast.UnaryOp():
                return make("unary", [self.operand(node.operand)], *_OPERATORS[type(node.op)])
            case ast.Attribute():
                return make("attribute", [self.operand(node.value)], node.attr)
            case ast.Call():
                return make("call", [node.func, *node.args, *node.keywords])
            case ast.keyword():
                return make("keyword", [node.value], node.arg or "")
            case ast.Subscript(slice=position):
                positions = position.elts if isinstance(position, ast.Tuple) else [position]
                return make("index", [self.operand(node.value), *positions])
            case ast.Slice():
                ends = zip((node.lower, node.upper, node.step), (start, end, end), strict=True)
                return make("slice", [part or Node("blank", self.source, at, at) for part, at in ends])
            case ast.Tuple() | ast.List():
                return make("tuple" if isinstance(node, ast.Tuple) else "list", node.elts)
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target, value=ast.expr()):
                return make("assign", [target, node.value], "=")
            case ast.AugAssign():
                return make("assign", [node.target, node.value], _OPERATORS[type(node.op)][0] + "=")
            case ast.Expr():
                return make("expression", [node.value])
            case ast.Return():
                return make("return", [node.value] if node.value else [])
            case ast.Break() | ast.Continue():
                return make("jump", label=self.source[start:end])
            case ast.For():
                return make("for", [node.target, node.iter, *self.blocks(node.body, node.orelse)])
            case ast.While() | ast.If():
                form: Form = "if" if isinstance(node, ast.If) else "while"
                return make(form, [node.test, *self.blocks(node.body, node.orelse)])
            case ast.FunctionDef(args=given):
                parameters = make("tuple", [*given.posonlyargs, *given.args, *given.kwonlyargs])
                return make("function", [parameters, *given.defaults, self.block(node.body)], node.name)
            case ast.With() | ast.Try() | ast.ClassDef():
                return make("other", [self.block(node.body)])
            case ast.Lambda():
                return make("function", [make("tuple", node.args.args), node.body], strength=tree.LOOSE)
            case ast.IfExp():
                return make("other", [node.body, node.test, node.orelse], strength=tree.LOOSE)
            case ast.Starred() | ast.Dict():
                return make("other", node.values if isinstance(node, ast.Dict) else [node.value])
        if isinstance(node, _COMPREHENSIONS):
            loops = [make("for", [each.target, each.iter, *each.ifs]) for each in node.generators]
            return make("other", [node.value if isinstance(node, ast.DictComp) else node.elt, *loops], "comprehension")
        return make("other")

    def blocks(self, *bodies: Sequence[ast.stmt]) -> list[Node]:
        return [self.block(body) for body in bodies if body]

    def chain(self, operands: Sequence[ast.expr], operators: Sequence[ast.AST]) -> Node:
        left = self.operand(operands[0])
        for operator, operand in zip(operators, operands[1:], strict=True):
            right = self.operand(operand)
            label, strength = _OPERATORS[type(operator)]
            left = Node("binary", self.source, left.outer_start, right.outer_end, [left, right], label, strength)
        return left

    def operand(self, expression: ast.expr) -> Node:
        """Python's tree drops brackets. An operand has its operator on one side, so a pair round it is its own."""
        node = self.read(expression)
        while True:
            before, after = self.source[: node.outer_start].rstrip(), self.source[node.outer_end :].lstrip()
            if not (before.endswith("(") and after.startswith(")")):
                return node
            node.outer_start, node.outer_end = len(before) - 1, len(self.source) - len(after) + 1

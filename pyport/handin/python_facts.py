"""What a Python function or loop says, read from its syntax tree."""

import ast
import re

from pyport.handin.code import Facts, Parameter
from pyport.handin.python_text import masked

Function = ast.FunctionDef | ast.Lambda
_ARITHMETIC = {"dot", "matmul", "multiply", "subtract", "sum", "mean", "exp", "square", "power", "einsum"}
_SIZING = {"len", "size", "shape", "zeros", "zeros_like", "ones", "copy", "print", "range"}


def parameters(function: Function) -> tuple[Parameter, ...]:
    arguments = function.args
    positional = arguments.posonlyargs + arguments.args
    required = len(positional) - len(arguments.defaults)
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return (
        *(Parameter(argument.arg, k >= required) for k, argument in enumerate(positional)),
        *(Parameter(argument.arg, default is not None, True) for argument, default in keywords),
    )


def of_function(function: Function) -> Facts:
    nodes = _nodes(function)
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    own = {name.id for name in variables if not isinstance(name.ctx, ast.Load)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    outer = ({name.id for name in variables} - own) | declared
    return Facts(
        _mentioned(nodes),
        frozenset(outer),
        _called(nodes),
        _numbers(nodes),
        _computes(function, nodes),
        result_lines=_result_lines(nodes),
    )


def _nodes(root: ast.AST) -> list[ast.AST]:
    """As ast.walk, which takes three times as long, but without operators and contexts."""
    nodes = [root]
    for node in nodes:
        for name, value in vars(node).items():
            if type(value) is list:
                nodes += [item for item in value if isinstance(item, ast.AST)]
            elif isinstance(value, ast.AST) and name not in ("ctx", "op"):
                nodes.append(value)
    return nodes


def of_loop(loop: ast.For | ast.While) -> Facts:
    nodes = _nodes(loop)
    header = _nodes(loop.iter if isinstance(loop, ast.For) else loop.test)
    names = _mentioned(nodes)
    return Facts(names, names, _called(nodes), _numbers(nodes), any(map(_is_arithmetic, nodes)), _mentioned(header))


def of_broken(text: str) -> Facts:
    """The little that can be said of a function that does not parse."""
    code = masked(text)
    return Facts(
        frozenset(re.findall(r"[^\W\d]\w*", code.partition(":")[2])), computes=bool(re.search("[-+*/@]", code))
    )


def _mentioned(nodes: list[ast.AST]) -> frozenset[str]:
    return frozenset(last_name(node) for node in nodes if isinstance(node, ast.Name | ast.Attribute))


def _called(nodes: list[ast.AST]) -> frozenset[str]:
    return frozenset(last_name(node.func) for node in nodes if isinstance(node, ast.Call))


def last_name(node: ast.AST) -> str:
    """`dot` for both `dot` and `np.dot`; empty for any other expression."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _numbers(nodes: list[ast.AST]) -> tuple[float, ...]:
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return tuple(dict.fromkeys(float(v) for v in values if isinstance(v, int | float) and abs(v) < 1e300))


def _computes(function: Function, nodes: list[ast.AST]) -> bool:
    if any(isinstance(node, ast.Assign) and getattr(node.value, "value", None) is ... for node in nodes):
        return False
    # A function may also hand all that it is given to another.
    given = {parameter.name for parameter in parameters(function)}
    calls = (node for node in nodes if isinstance(node, ast.Call))
    passed_on = (_mentioned(_nodes(call)) for call in calls if last_name(call.func) not in _SIZING)
    return any(map(_is_arithmetic, nodes)) or any(given and given <= names for names in passed_on)


def _is_arithmetic(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(op=ast.Mod() | ast.FloorDiv()) | ast.BinOp(left=ast.List()):
            return False
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant()):  # counting, as in range(1, n + 1)
            return False
        case ast.BinOp(right=ast.Constant(value=10)):  # printing ten times in all
            return False
        case ast.BinOp() | ast.AugAssign(value=ast.BinOp() | ast.Name() | ast.Call()):
            return True
    return isinstance(node, ast.Attribute) and node.attr in _ARITHMETIC


def _result_lines(nodes: list[ast.AST]) -> tuple[int, ...]:
    returns = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    if not returns:
        return ()
    returned = max(returns, key=lambda node: node.lineno)
    in_loops = [inner for node in nodes if isinstance(node, ast.For | ast.While) for inner in _nodes(node)]
    looped, anywhere = _targets(in_loops), _targets(nodes)
    lines = (
        max(_lines_setting(item, looped) or _lines_setting(item, anywhere) or [item.lineno])
        for item in (returned.elts if isinstance(returned, ast.Tuple | ast.List) else [returned])
    )
    return (*lines, returned.lineno)


def _targets(nodes: list[ast.AST]) -> list[ast.expr]:
    places = (node for node in nodes if isinstance(node, ast.Name | ast.Subscript | ast.Attribute))
    return [node for node in places if isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") == "append"]


def _lines_setting(item: ast.expr, targets: list[ast.expr]) -> list[int]:
    name = _root_name(item)
    return [target.lineno for target in targets if name and _root_name(target) == name]


def _root_name(node: ast.expr) -> str | None:
    """The `a` of a.b[c], or of np.array(a)."""
    while True:
        match node:
            case ast.Subscript(value=inner) | ast.Attribute(value=inner):
                node = inner
            case ast.Call(args=[inner, *_], func=ast.Attribute(value=ast.Name(id="np" | "numpy"))):
                node = inner
            case ast.Call(func=inner):
                node = inner
            case _:
                return node.id if isinstance(node, ast.Name) else None

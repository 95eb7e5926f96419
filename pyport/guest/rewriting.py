"""Put the watcher's hooks, and the older dialects, into a hand-in's syntax tree. Line numbers stay as they are."""

from __future__ import annotations

import ast
import copy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

# Functions that once took a 1-element array for a number.
_TOOK_ARRAYS = {"float", "int", "round", "array", "asarray", "matrix", "mat", "format", "pow", "sqrt", "exp", "fabs"}
_TOOK_ARRAYS |= {"arange", "linspace"}
_TOOK_ITERATORS = {"vstack", "hstack", "column_stack", "stack"}
UNPACKED = "__unpacked__"  # a first parameter that stands for the brackets in Python 2's `lambda (a, b):`
_BODIES = ("body", "orelse", "finalbody")


def _at(origin: Any, node: Any) -> Any:
    node.lineno = node.end_lineno = origin.lineno
    node.col_offset = node.end_col_offset = 0
    return node


def _name(origin: Any, name: str, context: Any = None) -> Any:
    return _at(origin, ast.Name(name, context or ast.Load()))


def _hook(origin: Any, name: str, *arguments: Any) -> Any:
    given: list[Any] = [each if isinstance(each, ast.AST) else _at(origin, ast.Constant(each)) for each in arguments]
    return _at(origin, ast.Call(_name(origin, f"__{name}__"), given, []))


def _statement(origin: Any, name: str, *arguments: Any) -> Any:
    return _at(origin, ast.Expr(_hook(origin, name, *arguments)))


def _attempt(origin: Any, body: list[Any], errors: str, otherwise: list[Any]) -> Any:
    handler = _at(origin, ast.ExceptHandler(_name(origin, errors), None, otherwise))
    return _at(origin, ast.Try(body, [handler], [], []))


class Rewriter:
    """For one file or cell. Hooks know a definition or a loop by (unit, line), and a statement by its number."""

    def __init__(self, unit: int, statements: list[Any], divides_as_python2: bool, dials: Collection[str]) -> None:
        self.unit, self.statements, self.divides_as_python2, self.dials = unit, statements, divides_as_python2, dials

    def top_level(self, node: ast.stmt) -> ast.Module:
        return ast.Module(self._block([node], in_class=False), [])

    def _block(self, nodes: list[Any], in_class: bool) -> list[Any]:
        return [new for node in nodes for new in self._statement(node, in_class)]

    def _statement(self, node: Any, in_class: bool) -> list[Any]:
        key = self.unit, node.lineno
        is_driver = isinstance(node, ast.FunctionDef) and not (node.args.args or node.args.kwonlyargs)
        for field, value in ast.iter_fields(node):
            if field in _BODIES:
                inner = self._steps(value) if is_driver else self._block(value, isinstance(node, ast.ClassDef))
                setattr(node, field, inner)
            elif field in ("handlers", "cases"):
                for branch in value:
                    branch.body = self._block(branch.body, in_class=False)
            else:
                setattr(node, field, self._expression(value))
        if isinstance(node, ast.FunctionDef):
            self._function(node, key, in_class)
        elif isinstance(node, (ast.For, ast.While)):
            return [self._loop(node, key)]
        elif isinstance(node, ast.Assign):
            return self._assignment(node, key)
        elif isinstance(node, ast.AugAssign):
            return self._update(node)
        return [node]

    def _steps(self, nodes: list[Any]) -> list[Any]:
        """A function without parameters is a program of its own, in which a failure spoils only its statement."""
        steps = []
        for node in nodes:
            number = len(self.statements)
            self.statements.append(node)
            rewritten = self._statement(node, in_class=False)
            if not isinstance(node, (ast.Global, ast.Nonlocal, ast.Return)):
                body = [_statement(node, "begin", number), *rewritten, _statement(node, "done", number)]
                rewritten = [_attempt(node, body, "BaseException", [_statement(node, "failed", number)])]
            steps += rewritten
        return steps

    def _function(self, node: Any, key: tuple[int, int], in_class: bool) -> None:
        turned = [
            _at(node, ast.Assign([_name(node, name, ast.Store())], _hook(node, "dial", name, _name(node, name))))
            for name in (argument.arg for argument in node.args.args + node.args.kwonlyargs)
            if name in self.dials
        ]
        entering = _at(node, ast.If(_name(node, "__watching__"), [_statement(node, "enter", key)], []))
        node.body = [entering, *turned, *node.body]
        # What a decorator makes of a function is what its callers get; a method is wanted bare.
        node.decorator_list.insert(len(node.decorator_list) if in_class else 0, _hook(node, "define", key))

    def _loop(self, node: Any, key: tuple[int, int]) -> Any:
        if isinstance(node, ast.For):
            if any(isinstance(each, (ast.Break, ast.Return)) for each in ast.walk(node)):
                node.iter = _hook(node, "unmeasured", node.iter)  # its length says nothing of when it ends
            node.iter = _hook(node, "loop", key, node.iter)
            node.body[:0] = map(self._turned, self._dialled(node.target))
        else:  # as a for loop, whose passes can be counted in the same way
            if any(isinstance(each, (ast.Break, ast.Continue)) for part in node.orelse for each in ast.walk(part)):
                return node  # those belong to a loop around it
            leave = _at(node, ast.If(node.test, [_at(node, ast.Pass())], [_statement(node, "ended"), *node.orelse]))
            leave.orelse.append(_at(node, ast.Break()))
            target = _name(node, "__pass__", ast.Store())
            node = _at(node, ast.For(target, _hook(node, "loop", key), [leave, *node.body], []))
        left = _at(node, ast.If(_name(node, "__watching__"), [_statement(node, "left", key)], []))
        return _at(node, ast.Try([node], [], [], [left]))

    def _assignment(self, node: Any, key: tuple[int, int]) -> list[Any]:
        target = node.targets[0]
        if isinstance(node.value, ast.Lambda) and isinstance(target, ast.Name):
            function = node.value
            entering = _at(node, ast.BoolOp(ast.And(), [_name(node, "__watching__"), _hook(node, "enter", key)]))
            function.body = _at(node, ast.BoolOp(ast.Or(), [entering, function.body]))
            node.value = _at(node, ast.Call(_hook(node, "define", key), [function], []))
        elif isinstance(target, (ast.Subscript, ast.Tuple)) and len(node.targets) == 1 and _has_elements(target):
            return self._stored(node, target, node.value)
        return [node, *(self._turned(each) for target in node.targets for each in self._dialled(target))]

    def _stored(self, node: Any, target: Any, value: Any) -> list[Any]:
        """An element takes a 1-element array, as it did before NumPy 2.4."""
        _chain(target)
        kept = _at(node, ast.Assign([_name(node, "__value__", ast.Store())], value))
        first = _at(node, ast.Assign([target], _name(node, "__value__")))
        second = _at(node, ast.Assign([target], _hook(node, "number", _name(node, "__value__"))))
        return [kept, _attempt(node, [first], "__refusals__", [second])]

    def _update(self, node: Any) -> list[Any]:
        def current() -> Any:
            loaded = copy.copy(node.target)
            loaded.ctx = ast.Load()
            return loaded

        _chain(node.target)
        if self.divides_as_python2 and isinstance(node.op, ast.Div):
            return [_at(node, ast.Assign([node.target], _hook(node, "divide_in_place", current(), node.value)))]
        if isinstance(node.target, ast.Subscript):
            kept = _at(node, ast.Assign([_name(node, "__value__", ast.Store())], node.value))
            first = _at(node, ast.AugAssign(node.target, node.op, _name(node, "__value__")))
            second = _at(node, ast.AugAssign(node.target, node.op, _hook(node, "number", _name(node, "__value__"))))
            return [kept, _attempt(node, [first], "__refusals__", [second])]
        return [node]

    def _dialled(self, target: Any) -> list[Any]:
        if isinstance(target, (ast.Tuple, ast.List)):
            return [each for item in target.elts for each in self._dialled(item)]
        return [target] if getattr(target, "id", getattr(target, "attr", None)) in self.dials else []

    @staticmethod
    def _turned(target: Any) -> Any:
        loaded = copy.copy(target)
        loaded.ctx = ast.Load()
        name = getattr(target, "id", None) or target.attr
        return _at(target, ast.Assign([target], _hook(target, "dial", name, loaded)))

    def _expression(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._expression(item) for item in node]
        if not isinstance(node, ast.AST) or isinstance(node, (ast.Name, ast.Constant, ast.expr_context, ast.operator)):
            return node
        for field in node._fields:
            setattr(node, field, self._expression(getattr(node, field, None)))
        if isinstance(node, ast.BinOp):
            if self.divides_as_python2 and isinstance(node.op, ast.Div):
                return _hook(node, "divide", node.left, node.right)
            if isinstance(node.op, ast.Mod) and isinstance(getattr(node.left, "value", None), str):
                return _hook(node, "retried", _name(node, "__modulo__"), node.left, node.right)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) in _TOOK_ARRAYS:
            node.func, node.args = _name(node, "__retried__"), [node.func, *node.args]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _TOOK_ITERATORS:
            node.args = [each if isinstance(each, ast.Starred) else _hook(node, "sequence", each) for each in node.args]
        elif isinstance(node, ast.Lambda) and [each.arg for each in node.args.args[:1]] == [UNPACKED]:
            del node.args.args[0]
            return _hook(node, "unpacking", node)
        elif isinstance(node, ast.Call) and len(node.args) == 1 and getattr(node.func, "attr", "") == "reshape":
            node.args += [each.value for each in node.keywords if each.arg == "newshape"]  # its name before NumPy 2.1
            node.keywords = [each for each in node.keywords if each.arg != "newshape"]
        elif isinstance(node, ast.comprehension):
            node.iter = _hook(node.iter, "loop", None, node.iter)
        return node


def _chain(target: Any) -> None:
    """Let `table[a][b] = c` reach the table, as it did before pandas 3."""
    part = target.value if isinstance(target, ast.Subscript) else None
    if isinstance(part, ast.Subscript) and not isinstance(part.value, ast.Subscript):
        part.value = _hook(target, "chained", part.value)


def _has_elements(target: Any) -> bool:
    return isinstance(target, ast.Subscript) or all(isinstance(item, ast.Subscript) for item in target.elts)

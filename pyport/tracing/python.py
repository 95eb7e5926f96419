"""Plan a trace of Python code. guest/tracing.py does the tracing."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from pyport.handin.python_facts import last_name
from pyport.result import Place
from pyport.tracing.plan import HAND_IN, MOST_PARTS, Kind, Line, Look, Plan, Planner, extend

Unit = tuple[str, int | None]  # a file, or a cell of one

# A part of an expression is evaluated a second time, so it may call only what has no effects.
_PURE = """abs absolute all amax amin angle any append arange arccos arcsin arctan arctan2 argmax argmin argsort
array asarray astype average ceil clip column_stack concatenate conj conjugate convolve copy correlate cos cosh cov
cross cumprod cumsum det diag diff divide dot einsum exp eye fft flatten flip fliplr flipud float floor hstack hypot
ifft inner int interp inv item kron len linspace log log10 log1p log2 matmul max maximum mean median min minimum mod
multiply norm ones outer pad pinv polyval pow power prod ptp range ravel real repeat reshape roll round sign sin
sinh solve sqrt square squeeze stack std subtract sum tan tanh tile trace transpose tril triu var vstack where
zeros"""
_PURE_NAMES = frozenset(_PURE.split())
_LIBRARIES = ("np", "numpy", "math")
_GROWING = ("append", "extend", "insert", "sort", "reverse", "fill", "pop")
_PARTS = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp, ast.Call, ast.Subscript)
_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_KINDS: dict[type, Kind] = {ast.If: "if", ast.For: "for", ast.While: "while", ast.Return: "return"}


def plan(statements: Sequence[tuple[Place, ast.stmt]]) -> Plan:
    """The plan for these top-level statements."""
    planner = Planner()
    functions = [node for _, top in statements for node in ast.walk(top) if isinstance(node, ast.FunctionDef)]
    own = {name for node in functions for name in (node.name, *_parameters(node))}  # a function may be handed one
    for place, node in statements:
        _Reader(planner, (place.file or "", place.cell), own).body([node])
    lines = planner.lines
    for position, function in enumerate(lines):
        if function.kind == "function":
            body = [line for line in lines[position : function.last + 1] if line.function == position]
            names = [*(look.text for look in function.before), *(name for line in body for name in line.sets)]
            for line in body:
                line.watched = [name for name in dict.fromkeys(names) if line.watched and name not in line.sets]
    return lines


def described(plan: Plan, files: Mapping[Unit, str]) -> dict[str, Any]:
    """The plan as the guest reads it. `files` has the name under which each unit is compiled."""
    lines = [
        {
            **{
                name: getattr(line, name) for name in ("kind", "last_line", "function", "loop", "opens", "last", "sets")
            },
            "file": files[line.place.file or "", line.place.cell],
            "line": line.place.line,
            "before": [look.text for look in line.before],
            "watched": line.watched if line.function >= 0 else [],
            "returns": len(line.returns),
        }
        for line in plan
    ]
    return {"lines": lines, "bounds": vars(HAND_IN)}


class _Reader:
    def __init__(self, planner: Planner, unit: Unit, own_functions: Collection[str]) -> None:
        self.planner, self.unit, self.own_functions = planner, unit, own_functions

    def body(self, statements: Sequence[ast.stmt]) -> None:
        planner = self.planner
        for node in statements:
            if isinstance(node, ast.FunctionDef):
                outer = planner.begin_function(Place(*self.unit, node.lineno), node.name, _parameters(node))
                self.body(node.body)
                planner.end_function(outer)
            elif isinstance(node, ast.For | ast.While):
                head = self._line(node, node.iter if isinstance(node, ast.For) else node.test)
                around = planner.begin_loop(head, _targets(node.target) if isinstance(node, ast.For) else [])
                self.body(node.body)
                planner.end_loop(around)
                self.body(node.orelse)
            elif isinstance(node, ast.If):
                governor, test = planner.governor, planner.position(self._line(node, node.test))
                for branch in (node.body, node.orelse):
                    planner.governor = test
                    self.body(branch)
                planner.end_test(test, governor)
            elif isinstance(node, ast.ClassDef | ast.With | ast.Try | ast.Match):
                clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
                for holder, part in [
                    (node, "body"),
                    *((c, "body") for c in clauses),
                    (node, "orelse"),
                    (node, "finalbody"),
                ]:
                    self.body(getattr(holder, part, ()))
            elif not _does_nothing(node):
                self._simple(node)

    def _line(self, node: ast.stmt, shown: ast.stmt | ast.expr) -> Line:
        """The line for a statement, of which only the part shown is on it."""
        place = Place(*self.unit, node.lineno)
        line = self.planner.add(place, shown.end_lineno or node.lineno, _KINDS.get(type(node), "plain"))
        value = shown if isinstance(shown, ast.expr) else getattr(shown, "value", None)
        if value is not None:
            shown_after = isinstance(node, ast.Return) or (isinstance(node, ast.Assign) and _path(node.targets[0]))
            parts = [part for part in _parts(value) if _is_pure(part) and not (shown_after and part is value)]
            looks = [Look(ast.unparse(part), _reads(part)) for part in parts[-MOST_PARTS:]]
            # A value from outside the function is seen where it is read.
            looks[:0] = [Look(name, (name,)) for name in _reads(value) if self._is_outer(name)]
            extend(line.before, [look for look in looks if not set(look.reads) & set(line.sets)])
        extend(line.reads, _reads(shown))
        within = list(ast.walk(shown))
        extend(line.picks, [_path(each.value) for each in within if isinstance(each, ast.Subscript)])
        extend(line.calls, [last_name(each.func) for each in within if isinstance(each, ast.Call)])
        calls = [each for each in within if isinstance(each, ast.Call) and last_name(each.func) in self.own_functions]
        for call in calls:
            if not call.keywords and not any(isinstance(each, ast.Starred) for each in call.args):
                line.note_call(last_name(call.func), [_mentioned(argument) for argument in call.args])
        if calls and not any(isinstance(each, _SCOPES) for each in within):
            passed = {id(each) for call in calls for argument in call.args for each in ast.walk(argument)}
            kept = {_path(each) for each in within if id(each) not in passed and not _is_stored(each)}
            line.only_passed = [name for name in line.reads if name not in kept and not isinstance(node, ast.AugAssign)]
        constants = (each.value for each in within if isinstance(each, ast.Constant))
        line.numbers += [float(c) for c in constants if isinstance(c, int | float) and abs(c) < 1e300]
        return line

    def _is_outer(self, name: str) -> bool:
        if self.planner.function < 0:
            return False
        own = self.planner.lines[self.planner.function :]
        given = (look.text for line in own if line.kind in ("function", "pass") for look in line.before)
        return name not in given and not any(name in line.sets for line in own)

    def _simple(self, node: ast.stmt) -> None:
        line = self._line(node, node)
        line.jumps |= isinstance(node, ast.Break | ast.Continue | ast.Return)
        targets = node.targets if isinstance(node, ast.Assign) else [t] if (t := getattr(node, "target", None)) else []
        call = node.value if isinstance(node, ast.Expr) else None
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr in _GROWING:
            targets, line.in_part = [call.func.value], True
        stores = [part for target in targets for part in ast.walk(target) if isinstance(part, ast.Subscript)]
        line.in_part |= any(not _path(store) for store in stores)
        names = [name for target in targets for name in _targets(target)]
        if not any(isinstance(each, ast.Call) and last_name(each.func).startswith("empty") for each in ast.walk(node)):
            extend(line.sets, names)  # what np.empty holds is chance
        if isinstance(node, ast.AugAssign):
            extend(line.reads, names)
        if line.in_part or isinstance(node, ast.AugAssign) or not _is_pure(node):
            line.watched = ["*"]  # filled in when the whole function has been read
        if isinstance(node, ast.Return) and node.value and line.kind == "return":
            line.returns = _returned(node.value)
        for inner in ast.walk(node):
            if isinstance(inner, ast.Lambda):
                own = self.planner.add(Place(*self.unit, inner.lineno), inner.lineno, "lambda")
                own.before, own.returns = [Look(name) for name in _parameters(inner)], _returned(inner.body)


def _does_nothing(node: ast.stmt) -> bool:
    constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return constant or isinstance(node, ast.Global | ast.Nonlocal | ast.Import | ast.ImportFrom)


def _parameters(node: ast.FunctionDef | ast.Lambda) -> list[str]:
    return [each.arg for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]


def _returned(value: ast.expr) -> list[Look]:
    items = value.elts if isinstance(value, ast.Tuple) else [value]
    return [Look(ast.unparse(item), _reads(item)) for item in items]


def _path(node: ast.AST) -> str:
    """The text of a variable, of an attribute of self, or of an entry such as `grads["W"]`; else nothing."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and _path(node.value) == "self":
        return f"self.{node.attr}"
    keyed = isinstance(node, ast.Subscript) and isinstance(getattr(node.slice, "value", None), str)
    return ast.unparse(node) if keyed and isinstance(node, ast.Subscript) and _path(node.value) else ""


def _targets(node: ast.expr) -> list[str]:
    if isinstance(node, ast.Tuple | ast.List):
        return [name for item in node.elts for name in _targets(item)]
    if path := _path(node):
        return [path]
    return _targets(node.value) if isinstance(node, ast.Subscript | ast.Attribute | ast.Starred) else []


def _reads(node: ast.AST) -> tuple[str, ...]:
    called = {id(each.func) for each in ast.walk(node) if isinstance(each, ast.Call)}
    loaded = (each for each in ast.walk(node) if isinstance(getattr(each, "ctx", None), ast.Load))
    paths = (_path(each) for each in loaded if id(each) not in called)
    return tuple(dict.fromkeys(path for path in paths if path and path not in _LIBRARIES))


def _mentioned(node: ast.AST) -> list[str]:
    return [*_reads(node), *(last_name(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))]


def _is_stored(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _parts(node: ast.AST) -> Iterator[ast.expr]:
    """The expressions within this one, in the order of their evaluation, and then itself."""
    if not isinstance(node, _SCOPES):
        for child in [node.value] if isinstance(node, ast.Subscript) else ast.iter_child_nodes(node):
            yield from _parts(child)
    if isinstance(node, _PARTS) and _reads(node):
        yield node


def _is_pure(node: ast.AST) -> bool:
    return not any(
        isinstance(each, (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await, ast.Starred, *_SCOPES))
        or (isinstance(each, ast.Call) and not _is_pure_call(each))
        for each in ast.walk(node)
    )


def _is_pure_call(call: ast.Call) -> bool:
    name = last_name(call.func)
    owner = _path(call.func.value) if isinstance(call.func, ast.Attribute) else ""
    changes = owner == "self" or (name in _GROWING and owner not in _LIBRARIES)
    return name in _PURE_NAMES and not changes and all(keyword.arg != "out" for keyword in call.keywords)

"""What the statements of a Python program set, read and show."""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from pyport.guest.spoiling import changed_by
from pyport.handin.python import PythonCode
from pyport.handin.python_facts import last_name
from pyport.result import Place
from pyport.running.model import Told
from pyport.scripts.flow import Action, Flow, Key, Statement

_PLAIN = """array asarray astype copy dict flatten float format genfromtxt int len list loadmat loadtxt matrix ones
print ravel read_csv reshape squeeze str to_numpy zeros"""
_NOT_COMPUTING = frozenset(_PLAIN.split())
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")


def flow(code: PythonCode, program: str, told: Sequence[Told], pinned: Collection[Key] = ()) -> Flow:
    reader, found = _Reader(code, program), Flow(pinned)
    for each in told:
        if node := reader.nodes.get((each.place, each.column)):
            found.add(reader.statement(each.place, node), each.values, each.printed, each.failure)
    return found


class _Reader:
    def __init__(self, code: PythonCode, program: str) -> None:
        every = [(unit, node) for file in code.programs[program] for unit, node, _ in code.modules[file].statements]
        self.nodes = {(replace(unit, line=node.lineno), node.col_offset): node for unit, node in every}
        self.definitions: dict[str, list[ast.stmt]] = {}
        for _, node in every:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                self.definitions.setdefault(node.name, []).append(node)
        # `from numpy.random import normal` must not hide where a function comes from.
        self.origins = {
            alias.asname or alias.name: {alias.name, *(getattr(node, "module", None) or alias.name).split(".")}
            for _, node in every
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
        }

    def statement(self, place: Place, node: ast.stmt) -> Statement:
        within = [each for part in (node, *self._helpers(node)) for each in ast.walk(part)]
        loops = (each.target for each in ast.walk(node) if isinstance(each, ast.For))
        return Statement(
            place,
            node.end_lineno or node.lineno,
            list(self._actions(place, node, frozenset())),
            " ".join(_written(each) for each in within),
            frozenset(name for target in loops for name in _names(target)),
        )

    def _helpers(self, node: ast.AST) -> list[ast.stmt]:
        found: list[ast.stmt] = []
        unread = [node]
        while unread:
            for name in _mentioned(unread.pop()):
                more = [each for each in self.definitions.get(name, ()) if each not in found]
                found += more
                unread += more
        return found

    def _actions(self, unit: Place, node: ast.AST, around: frozenset[str]) -> Iterator[Action]:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return
        inner = [each for name in _BODIES for each in getattr(node, name, ())]
        if not inner and isinstance(node, ast.stmt):
            yield self._action(replace(unit, line=node.lineno), node, around)
            return
        head = [each for each in ast.iter_child_nodes(node) if each not in inner]
        if isinstance(node, ast.For | ast.With):
            parts = ast.Expr(ast.Tuple(head, ast.Load()))  # type: ignore[arg-type]
            yield self._action(replace(unit, line=node.lineno), parts, around)
        for each in inner:
            yield from self._actions(unit, each, around.union(*map(_names, head)))

    def _action(self, place: Place, node: ast.stmt, around: frozenset[str]) -> Action:
        helpers, within = self._helpers(node), list(ast.walk(node))
        sets = frozenset(changed_by(node))
        whole = {each.id for each in within if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        loaded = {each.id for each in within if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}
        reads = loaded | (whole if isinstance(node, ast.AugAssign) else set())
        called = {last_name(each.func) for each in within if isinstance(each, ast.Call)}
        words = {word for part in (node, *helpers) for word in _functions(part)} - set(self.definitions)
        operators = [each for each in within if isinstance(each, ast.BinOp | ast.Compare | ast.AugAssign)]
        arithmetic = [each for each in operators if not isinstance(getattr(getattr(each, "left", 0), "value", 0), str)]
        return Action(
            place,
            sets,
            around.union(reads, *map(_outer_names, helpers)),
            _fields(within),
            frozenset(words.union(*(self.origins.get(word, ()) for word in words))),
            frozenset(_mentioned(node) & set(self.definitions)),
            computes=bool(arithmetic or called - _NOT_COMPUTING - set(self.definitions)),
            prints=bool(called & {"print", "display"}),
        )


def _written(node: ast.AST) -> str:
    """The text of a string, or of a number that is printed as it stands."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value if not node.value.startswith((".", ">", "<")) else ""
    is_print = isinstance(node, ast.Call) and last_name(node.func) == "print"
    return (
        " ".join(str(each.value) for each in getattr(node, "args", ()) if isinstance(each, ast.Constant))
        if is_print
        else ""
    )


def _fields(within: Sequence[ast.AST]) -> frozenset[str]:
    """res.x, res["x"] and res[0] as guest/narrating.py names them, for each variable that is not also read whole."""
    picks: dict[ast.Name, object] = {}
    for node in within:
        match node:
            case ast.Attribute(value=ast.Name() as name, attr=step):
                picks[name] = step
            case ast.Subscript(value=ast.Name() as name, slice=ast.Constant(value=key)):
                picks[name] = key + 1 if isinstance(key, int) else key
    whole = {node.id for node in within if isinstance(node, ast.Name) and node not in picks}
    return frozenset(f"{name.id}.{step}" for name, step in picks.items() if name.id not in whole)


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _mentioned(node: ast.AST) -> set[str]:
    return _names(node) | {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}


def _functions(node: ast.AST) -> set[str]:
    """Each function that it calls, with the modules through which it reaches them."""
    found = set()
    for call in (each for each in ast.walk(node) if isinstance(each, ast.Call)):
        path = ast.unparse(call.func).split(".") if isinstance(call.func, ast.Attribute | ast.Name) else []
        found |= {last_name(call.func), *({"random", "secrets"} & set(path))}
    return found


def _outer_names(definition: ast.stmt) -> set[str]:
    within = list(ast.walk(definition))
    own = {each.arg for each in within if isinstance(each, ast.arg)}
    own |= {each.id for each in within if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    return _names(definition) - own

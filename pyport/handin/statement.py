"""One top-level Python statement: which names it sets, changes and reads."""

import ast
import re
import symtable
import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

T = TypeVar("T")
_MUTATORS = {
    "add",
    "append",
    "extend",
    "fill",
    "insert",
    "pop",
    "remove",
    "resize",
    "reverse",
    "sort",
    "update",
}
_PARSER = threading.Lock()  # neither ast.parse nor catch_warnings may run in two threads at once


def _parsed(parser: Callable[[], T]) -> T | None:
    with _PARSER, warnings.catch_warnings(action="ignore"):
        try:
            return parser()
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def parse(text: str) -> ast.Module | None:
    return _parsed(lambda: ast.parse(text))


@dataclass(frozen=True)
class Names:
    sets: set[str]
    reads_now: set[str]
    reads_when_called: set[str]
    sets_when_called: set[str]


@dataclass(eq=False)
class Statement:
    source: str
    cell: int | None
    line: int
    node: ast.stmt | None  # None if this Python cannot parse it; the course's may
    guarded: bool = False  # under `if __name__ == "__main__"`
    offset: int = 0  # what to add to the node's line numbers
    nested: bool = False  # a copy of a definition that stands inside another statement

    @cached_property
    def runnable(self) -> tuple[str, int]:
        """Source that compiles on its own, and the line at which it starts."""
        indented = self.source[:1].isspace() and self.line > 1
        return ("if 1:\n" + self.source, self.line - 1) if indented else (self.source, self.line)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[^\W\d]\w*", self.source))

    @cached_property
    def function(self) -> tuple[str, ast.FunctionDef | ast.Lambda | None] | None:
        """The name and tree of the function that this defines."""
        match self.node:
            case ast.FunctionDef(name=name):
                return name, self.node
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() as function):
                return name, function
            case None if match := re.search(r"^def\s+(\w+)", self.source, re.MULTILINE):
                return match[1], None
        return None

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_star(self) -> bool:
        return self.is_import and self.source.endswith("*")

    @property
    def is_definition(self) -> bool:
        return self.function is not None or isinstance(self.node, ast.ClassDef)

    @property
    def replaces(self) -> bool:
        """Whether the names that it sets are sure to lose their earlier values."""
        return self.is_import or self.is_definition or isinstance(self.node, ast.Assign | ast.AnnAssign)

    @cached_property
    def names(self) -> Names:
        if isinstance(self.node, ast.Import | ast.ImportFrom):
            alias = self.node.names[0]
            return Names({alias.asname or alias.name.split(".")[0]}, set(), set(), set())
        source = "from __future__ import annotations\n" + self.runnable[0]
        table = _parsed(lambda: symtable.symtable(source, "", "exec")) if self.node else None
        if table is None:
            assigned = set(re.findall(r"^[ \t]*+(\w++)\s*=", self.source, re.MULTILINE))
            if self.function:
                own = assigned | set(re.findall(r"\w+", self.source.partition(")")[0]))
                return Names({self.function[0]}, set(), self.words - own, set())
            return Names(assigned, self.words - assigned, set(), set())
        top = [symbol for symbol in table.get_symbols() if symbol.get_name() != "annotations"]
        inner = [symbol for symbol in _inner_symbols(table) if symbol.is_global()]
        now = {symbol.get_name() for symbol in top if symbol.is_referenced()}
        later = {symbol.get_name() for symbol in inner}
        sets = {symbol.get_name() for symbol in top if symbol.is_assigned() or symbol.is_imported()}
        if not self.is_definition:
            return Names(sets, now | later, set(), set())
        return Names(sets, now, later, {symbol.get_name() for symbol in inner if symbol.is_assigned()})

    @cached_property
    def changes(self) -> set[str]:
        """Names whose objects it alters in place."""
        altered: list[ast.expr] = []
        for node in ast.walk(self.node) if self.node and not self.is_definition else ():
            match node:
                case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                    altered.append(node)
                case ast.Expr(value=ast.Call(func=ast.Attribute(attr=method) as target, keywords=keywords)):
                    if method in _MUTATORS or any(keyword.arg == "inplace" for keyword in keywords):
                        altered.append(target)
        return {name for name in map(root_name, altered) if name}

    @cached_property
    def imports(self) -> list[tuple[str, str | None]]:
        """Each module that it imports, at any depth, with the name taken from it."""
        found: list[tuple[str, str | None]] = []
        for node in ast.walk(self.node) if self.node and "import" in self.source else ():
            if isinstance(node, ast.Import):
                found += [(alias.name, None) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                found += [("." * node.level + (node.module or ""), alias.name) for alias in node.names]
        return found


def _inner_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    unread = list(table.get_children())
    while unread:
        child = unread.pop()
        unread += child.get_children()
        yield from child.get_symbols()


def root_name(node: ast.expr) -> str | None:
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

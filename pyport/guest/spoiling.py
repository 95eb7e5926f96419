"""Which variables rest on a statement that failed, was cut short or used a stand-in."""

from __future__ import annotations

import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_MUTATORS = {"add", "append", "extend", "fill", "fit", "insert", "pop", "remove", "resize", "sort", "update"}
EVERYTHING = "*"


class Spoilage:
    def __init__(self) -> None:
        self.names: dict[str, dict[str, Any]] = {}  # the failure behind each name

    def behind(self, names: Iterable[str]) -> dict[str, Any] | None:
        """The failure on which any of these names rests. One that only cut a loop short counts least."""
        failures = [self.names[name] for name in sorted(names) if name in self.names]
        return min(failures, key=lambda failure: failure["cause"] == "cut", default=None)

    def behind_statement(self, statement: ast.stmt) -> dict[str, Any] | None:
        if not self.names:
            return None
        return self.behind(node.id for node in ast.walk(statement) if _is_name(node, ast.Load))  # type: ignore[attr-defined]

    def record(self, statement: ast.stmt, failure: dict[str, Any] | None) -> None:
        """After a statement, with the failure that it met itself."""
        if not (failure or self.names):
            return
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            earlier, changed = None, [statement.name]
        else:
            earlier, changed = self.behind_statement(statement), changed_by(statement)
        # An error that follows from an earlier one says nothing new.
        cause = failure if failure and (earlier is None or earlier["cause"] == "cut") else earlier
        for name in changed:
            if cause:
                self.names[name] = cause
            elif isinstance(statement, (ast.Assign, ast.FunctionDef, ast.ClassDef)):
                self.names.pop(name, None)


def _is_name(node: Any, context: type) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, context)


def _is_chained(node: Any) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "__chained__"


def _mutates(call: ast.Call) -> bool:
    return getattr(call.func, "attr", "") in _MUTATORS or any(keyword.arg == "inplace" for keyword in call.keywords)


def changed_by(statement: ast.stmt) -> list[str]:
    targets: list[Any] = []
    for node in ast.walk(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store):
            targets.append(node)
        elif isinstance(node, ast.alias):
            targets.append(ast.Name((node.asname or node.name).split(".")[0]))
        elif isinstance(node, ast.Call) and _mutates(node):
            targets.append(node.func)
    names = []
    for target in targets:
        while isinstance(target, (ast.Subscript, ast.Attribute)) or _is_chained(target):
            target = target.args[0] if isinstance(target, ast.Call) else target.value
        if isinstance(target, ast.Name) and target.id not in ("np", "numpy") and not target.id.startswith("__"):
            names.append(target.id)
    return names

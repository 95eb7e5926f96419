"""A moment at which one of the hand-in's functions can be called, and calling it then with other values."""

from __future__ import annotations

import inspect
import types

import numpy as np

from . import failures, values, wire
from .spoiling import EVERYTHING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .watching import Watcher

    Spot = tuple[Any, ...]


class Scene:
    """`frame` is that of the author's own call, or None at the end of the program."""

    def __init__(self, watcher: Watcher, key: tuple[int, int], function: Any, frame: Any) -> None:
        self.watcher, self.key, self.function = watcher, key, function
        self.caller = failures.position(frame.f_back) or [list(key)] if frame else []
        self.namespace: dict[str, Any] = frame.f_globals if frame else _namespace(function)
        self.arguments = _arguments(frame, function, watcher.kept) if frame else {}
        self.spoilt = watcher.spoilt_now() if frame else None
        starts = [frame.f_code] if frame else []
        given = [function, *self.arguments.values()]
        self.names = _names_used(starts, given, self.namespace)
        self.spoilt_globals = {n: f for n, f in watcher.spoilage.names.items() if n in self.names or n == EVERYTHING}
        self.bindings = [(vars(module), dict(vars(module))) for module in watcher.modules.loaded.values()]
        self._set: set[str] = set()
        self.globals = {
            name: _snapshot(self.namespace[name], watcher.kept)
            for name in sorted(self.names)
            if name in self.namespace and any(values.spots((), self.namespace[name]))
        }

    def report(self) -> dict[str, Any]:
        roots = {("argument", name): value for name, value in self.arguments.items()}
        roots.update({("global", name): value for name, value in self.globals.items()})
        return {
            "key": self.key,
            "caller": self.caller,
            "values": values.described(roots),
            "spoilt": self.spoilt,
            "spoilt_globals": dict(list(self.spoilt_globals.items())[:20]),
            "parameters": _parameters(self.function) if self.key in self.watcher.made else [],
        }

    def restore(self) -> None:
        """Give the program's variables the values that they had at this moment."""
        for namespace, bindings in self.bindings:
            namespace.update(bindings)
        for name, value in self.globals.items():
            if not isinstance(value, list):  # a list may be a record that goes on growing, under several names
                self.namespace[name] = values.copied(value)

    def call(self, settings: list[tuple[Spot, Any, str | None]], order: list[str], room: int) -> dict[str, Any]:
        """`order` names the parameters that can be given by position."""
        replaced = {spot[1] for spot, _, _ in settings if spot[0] == "argument" and not spot[2:]}
        arguments = {name: values.copied(value) for name, value in self.arguments.items() if name not in replaced}
        constructor: dict[str, Any] = {}
        scopes = {"argument": arguments, "constructor": constructor, "global": self.namespace}
        self._put_back({spot[1] for spot, _, _ in settings if spot[0] == "global"})
        for (kind, name, *steps), value, holder in settings:
            scope, own = scopes[kind], self.globals if kind == "global" else self.arguments
            if value is None:
                value = values.copied(values.part(own[name], steps))
            elif holder is None:
                value = values.like(values.part(own[name], steps), value)
            else:
                value = values.held(value, holder)
            scope[name] = values.with_part(scope.get(name), steps, value)
        owner = self.watcher.owners.get(id(self.function))
        if owner and not self.caller and order[:1] == ["self"]:
            arguments["self"] = owner(**constructor)

        before = {spot: (held, array.copy()) for spot, held, array in self._spots(arguments)}
        lists = [(spot, held, len(held)) for spot, held in self._lasting(before) if isinstance(held, list)]
        keywords = dict(arguments)
        positional: list[Any] = []
        while len(positional) < len(order) and order[len(positional)] in keywords:
            positional.append(keywords.pop(order[len(positional)]))
        returned = self.function(*positional, **keywords)
        left = [
            [spot, wire.pack(array, room / 4)]
            for spot, _, array in self._spots(arguments)
            if spot not in before or not _same(before[spot][1], array)
        ]
        earlier = [[spot, length] for spot, held, length in lists if 0 < length < len(held)]
        return {"value": wire.pack(returned, room), "left": left[:12], "earlier": earlier}

    def _put_back(self, wanted: set[str]) -> None:
        """Undo our own earlier settings. What the hand-in itself did to its variables stays."""
        for name in self._set - wanted:
            if name in self.globals:
                self.namespace[name] = values.copied(self.globals[name])
        self._set = wanted

    def _spots(self, arguments: dict[str, Any]) -> list[Any]:
        roots = [(("argument", name), value) for name, value in arguments.items()]
        roots += [(("global", name), self.namespace[name]) for name in sorted(self.names) if name in self.namespace]
        return [found for root, value in roots for found in values.spots(root, value)]

    def _lasting(self, before: dict[Spot, Any]) -> list[Any]:
        defaults = enumerate(getattr(self.function, "__defaults__", None) or ())
        return [(spot, held) for spot, (held, _) in before.items()] + [(("default", k), held) for k, held in defaults]


def _same(before: Any, after: Any) -> bool:
    return bool(before.shape == after.shape and (before.tobytes() == after.tobytes() or (before == after).all()))


def _namespace(function: Any) -> dict[str, Any]:
    inner = inspect.unwrap(getattr(function, "func", function))
    return getattr(inner, "__globals__", {})


def _snapshot(value: Any, kept: list[Any]) -> Any:
    """A copy, which is never handed out itself. So scenes share that of a large array, as long as it is the same."""
    if type(value) is not np.ndarray or value.size <= values.MOST_NUMBERS:
        return values.copied(value)
    for earlier in kept:
        if earlier.dtype == value.dtype and np.array_equal(earlier, value):
            return earlier
    kept.append(values.copied(value))
    return kept[-1]


def _arguments(frame: Any, function: Any, kept: list[Any]) -> dict[str, Any]:
    """Copies of what a call was given. A default that can change is the function's own, and is left to it."""
    code, given = frame.f_code, frame.f_locals
    lasting = [id(value) for value in getattr(function, "__defaults__", None) or () if isinstance(value, (list, dict))]
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return {name: _snapshot(given[name], kept) for name in names if id(given[name]) not in lasting}


def _names_used(codes: list[Any], given: list[Any], namespace: dict[str, Any]) -> set[str]:
    """The names in some code, and in the hand-in's functions and methods that it can reach."""
    names: set[str] = set()
    met: set[int] = set()
    unread = [*codes, *given]
    while unread:
        item = unread.pop()
        if id(item) in met:
            continue
        met.add(id(item))
        if isinstance(item, types.CodeType):
            if failures.unit_of(item.co_filename) is not None:
                names.update(item.co_names)
                unread += [namespace[name] for name in item.co_names if name in namespace]
                unread += [inner for inner in item.co_consts if isinstance(inner, types.CodeType)]
        elif isinstance(item, types.FunctionType):
            unread.append(item.__code__)
        elif values.is_own_class(item):
            unread += [*vars(item).values(), *item.__bases__]
        elif values.is_own_class(type(item)):
            unread.append(type(item))
    return {name for name in names if not name.startswith("__")}


def _parameters(function: Any) -> list[tuple[str, bool]]:
    if isinstance(function, np.ufunc):
        return [(f"x{k + 1}", False) for k in range(function.nin)]
    try:
        listed = inspect.signature(getattr(function, "pyfunc", function)).parameters.values()
    except (TypeError, ValueError):
        return []
    return [(each.name, each.default is not each.empty) for each in listed]

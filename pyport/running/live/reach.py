"""All that some live functions can reach of their author's own: helpers, classes and variables."""

import contextlib
import functools
import inspect
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

Namespace = dict[str, Any]
_MOST_ITEMS = 100  # of a list or a dict, among which a function is looked for


class Reach:
    """The author's own are the namespaces in which the given functions were written."""

    def __init__(self, given: Sequence[Callable[..., Any]]) -> None:
        inner = [function for each in given for function in wrapped_by(each)]
        homes = {id(each.__globals__): each.__globals__ for each in inner if not _is_library(each.__globals__)}
        self.namespaces: list[Namespace] = list(homes.values())
        self.functions: list[types.FunctionType] = []
        self.classes: list[type] = []
        self.variables: list[tuple[Namespace, str]] = []
        met: dict[int, Any] = {}
        unread: list[Any] = [*given]
        for item in unread:
            if id(item) not in met:
                met[id(item)] = item
                unread += self._behind(item)

    def owns(self, function: types.FunctionType) -> bool:
        return any(function.__globals__ is namespace for namespace in self.namespaces)

    def _behind(self, item: Any) -> Iterable[Any]:
        yield from _held_by(item)
        if isinstance(item, types.FunctionType) and self.owns(item):
            self.functions.append(item)
            yield from (*(item.__defaults__ or ()), *(item.__kwdefaults__ or {}).values())
            for name in sorted(_names(item.__code__) & item.__globals__.keys()):
                self.variables.append((item.__globals__, name))
                yield item.__globals__[name]
        elif isinstance(item, type) and self._is_own_class(item):
            self.classes.append(item)
            yield from (*vars(item).values(), *item.__bases__)
        elif self._is_own_class(type(item)):
            yield from (type(item), *getattr(item, "__dict__", {}).values())
        elif isinstance(item, list | tuple | dict) and len(item) <= _MOST_ITEMS:
            yield from filter(callable, item.values() if isinstance(item, dict) else item)

    def _is_own_class(self, kind: type) -> bool:
        return any(kind.__module__ == namespace.get("__name__") for namespace in self.namespaces)


def wrapped_by(function: Any) -> list[types.FunctionType]:
    """The plain functions that a callable is, wraps or, as a class or an object, has for methods. Outermost first."""
    found = [function]
    for item in found:
        kind = item if isinstance(item, type) else type(item)
        methods = vars(kind).values() if item is function and not inspect.isroutine(item) else ()
        found += [each for each in (*_held_by(item), *methods) if callable(each) and not any(each is f for f in found)]
    return [item for item in found if isinstance(item, types.FunctionType)]


def _held_by(item: Any) -> Iterator[Any]:
    if isinstance(item, types.FunctionType):
        for cell in item.__closure__ or ():
            with contextlib.suppress(ValueError):  # not set yet
                yield cell.cell_contents
    elif isinstance(item, types.MethodType):
        yield from (item.__func__, item.__self__)
    elif isinstance(item, functools.partial):
        yield from (item.func, *item.args, *item.keywords.values())
    elif isinstance(item, np.vectorize):
        yield item.pyfunc
    if callable(item) and (inner := inspect.getattr_static(item, "__wrapped__", None)) is not None:
        yield getattr(item, "__wrapped__", inner)


def _is_library(namespace: Namespace) -> bool:
    file = str(namespace.get("__file__")) if namespace.get("__name__") != "__main__" else ""
    return "site-packages" in file or "dist-packages" in file or file == functools.__file__


def _names(code: types.CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return {name for name in set(code.co_names).union(*inner) if not name.startswith("__")}

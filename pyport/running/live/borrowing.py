"""Lend a running Python to a check, and give it back as it was.

The functions themselves are called, so that decorators and closures work as their author has seen them work. For that
time, all that they can reach is a copy, and what would show something does nothing.
"""

import builtins
import contextlib
import copy
import os
import random
import sys
import types
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from pyport.guest import failures, stand_ins
from pyport.running.live.reach import Namespace, Reach

_RECURSION = 5000  # as in the sandbox


@contextlib.contextmanager
def borrowed(reach: Reach, units: Mapping[str, int]) -> Iterator[Callable[[Any], Any]]:
    """`units` numbers the files of the functions, as the guest knows them. Gives the function that makes the copies."""
    memo: dict[int, Any] = {id(module): module for module in list(sys.modules.values())}

    def copied(value: Any) -> Any:
        """One memo for all, so that two names for one list stay so."""
        try:
            return copy.deepcopy(value, memo)
        except Exception:  # such as an open file
            return value

    with contextlib.ExitStack() as undoing:

        def swap(holder: Any, name: str, value: Any) -> None:
            undoing.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, value)

        for namespace in reach.namespaces:
            undoing.callback(_put_back, namespace, dict(namespace))
            namespace.update(stand_ins.quiet_builtins() | namespace, __hand_in__=True)
        for namespace, name in {(id(each[0]), each[1]): each for each in reach.variables}.values():
            quiet = _without_display(namespace[name])
            namespace[name] = copied(namespace[name]) if quiet is None else quiet
        for function in reach.functions:
            swap(function, "__code__", _renamed(function.__code__, units[function.__code__.co_filename]))
            for name in ("__defaults__", "__kwdefaults__", "__dict__"):
                swap(function, name, copied(getattr(function, name)))
            for cell in function.__closure__ or ():
                with contextlib.suppress(ValueError):  # not set yet
                    swap(cell, "cell_contents", copied(cell.cell_contents))
        for kind in reach.classes:
            for name, value in list(vars(kind).items()):
                if isinstance(value, int | float | list | dict | set | np.ndarray) and not name.startswith("_"):
                    swap(kind, name, copied(value))
        swap(builtins, "__import__", _importer(builtins.__import__))
        _keep_settings(undoing)
        yield copied


def _keep_settings(undoing: contextlib.ExitStack) -> None:
    undoing.callback(random.setstate, random.getstate())
    undoing.callback(np.random.set_state, np.random.get_state(legacy=False))
    undoing.callback(sys.setrecursionlimit, sys.getrecursionlimit())
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION))
    nowhere = undoing.enter_context(open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    undoing.enter_context(contextlib.redirect_stdout(nowhere))
    undoing.enter_context(contextlib.redirect_stderr(nowhere))
    undoing.enter_context(contextlib.chdir("."))
    undoing.enter_context(warnings.catch_warnings(action="ignore"))
    undoing.enter_context(np.errstate(all="ignore"))
    undoing.enter_context(np.printoptions())


def _put_back(namespace: Namespace, before: Namespace) -> None:
    namespace.update(before)
    for name in namespace.keys() - before.keys():
        del namespace[name]


def _renamed(code: types.CodeType, unit: int) -> types.CodeType:
    """The guest tells a hand-in's frames by their file's name."""
    inner = tuple(_renamed(each, unit) if isinstance(each, types.CodeType) else each for each in code.co_consts)
    return code.replace(co_filename=failures.UNIT % unit, co_consts=inner)


def _without_display(value: Any) -> Any:
    """What takes the place of pyplot, an axes, a progress bar and the like; None for anything else."""
    if isinstance(value, types.ModuleType):
        return stand_ins.for_display(value.__name__)
    maker = value if isinstance(value, type | types.FunctionType) else type(value)
    package = str(maker.__module__).split(".")[0]
    module = stand_ins.for_display(package)
    return None if module is None else getattr(module, maker.__name__, module.tqdm)


def _importer(real: Callable[..., Any]) -> Callable[..., Any]:
    def importer(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        is_theirs = failures.unit_of(sys._getframe(1).f_code.co_filename) is not None and not level
        quiet = stand_ins.for_display(name if fromlist else name.split(".")[0]) if is_theirs else None
        return real(name, globals, locals, fromlist, level) if quiet is None else quiet

    return importer

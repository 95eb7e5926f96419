"""Watch a hand-in's own program run: which of its functions it calls and with what, and which loops it enters."""

from __future__ import annotations

import ast
import functools
import inspect
import itertools
import operator
import re
import sys
import time

import numpy as np

from . import data, dialects, failures, old_pandas, values
from .modules import Modules
from .scenes import Scene
from .spoiling import EVERYTHING, Spoilage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Key = tuple[int, int]

_MOST_CALLS, _MOST_SCENES, _MOST_FAILURES = 8, 300, 30
_FEWEST_PASSES = 3  # that show a loop to be one, however much each takes
_PASSES_TO_FORESEE = 120  # a loop through ex1's examples has ended by then
FOREVER = itertools.repeat(None)  # what a while loop goes through
_WHEN_OUT_OF_TIME = 0.05  # seconds for each further statement, which is plenty for a definition


class Watcher:
    def __init__(self, sources: dict[str, Any], order: dict[str, Any], announce: Callable[[Any], None]) -> None:
        self.order, self.announce = order, announce
        self.dials: dict[str, Any] = {}
        self.statements: list[Any] = []
        self.functions: dict[Key, Any] = {}
        self.made: set[Key] = set()  # the functions that no definition wrote
        self.owners: dict[int, type] = {}  # the class of each method, by its id
        self.scenes: list[Scene] = []
        self.kept: list[Any] = []  # the large arrays that scenes share
        self.loops: dict[Key, dict[str, Any]] = {}
        self.failures: list[Any] = []
        self.spoilage = Spoilage()
        self._stand_in: Any = None
        self.watching = False
        self._keys: dict[Any, Key] = {}  # of the code that has been entered
        self._call_sites: dict[Key, set[Any]] = {}
        self._running: list[list[Any]] = []  # the statements under way, each with the mishap that it has met
        self._open_loops: list[dict[str, Any]] = []
        self._passes, self._out_of_time = 0, 0.0
        self.modules = Modules(sources, order["program"], self)

    def hooks(self) -> dict[str, Any]:
        own = ("define", "enter", "loop", "ended", "left", "begin", "done", "failed", "dial")
        hooks = {name: getattr(self, name) for name in own}
        hooks.update(divide=dialects.divide, divide_in_place=dialects.divide_in_place, retried=dialects.retried)
        hooks.update(number=dialects.stored_as_number, modulo=operator.mod, refusals=(TypeError, ValueError))
        hooks.update(chained=old_pandas.chained, unpacking=dialects.unpacking, unmeasured=iter)
        hooks.update(sequence=dialects.as_sequence)
        return {f"__{name}__": hook for name, hook in hooks.items()}

    def run(self) -> None:
        data.OFFER.on_guess = lambda name: self.note(failures.mishap("guessed", name))
        self._out_of_time = time.process_time() + self.order["seconds in all"]
        self.watching = self.modules.builtins["__watching__"] = True
        try:
            self.modules.run()
            self._run_forgotten_main()
        except failures.Stop:
            pass
        finally:
            failures.start_clock(0)
            self.watching = self.modules.builtins["__watching__"] = False

    def _run_forgotten_main(self) -> None:
        """A program may be wrapped in a function that nothing calls."""
        namespace = vars(self.modules.loaded[self.order["program"]["file"]])
        for key, function in list(self.functions.items()):
            code = getattr(function, "__code__", None)
            is_bare = code and not code.co_argcount and namespace.get(code.co_name) is function
            if is_bare and key not in self._call_sites and code.co_name in self.order["program"]["drivers"]:  # type: ignore[union-attr]
                self.execute(ast.Pass(lineno=key[1], col_offset=-1), key[0], function)

    def execute(self, statement: Any, unit: int, run: Callable[[], Any]) -> None:
        """One top-level statement."""
        if not self.watching:  # a function imports its module only now, as a part of its call
            run()
            return
        where = [unit, statement.lineno, statement.col_offset]
        number = len(self.statements)
        self.statements.append(statement)
        self.begin(number)
        if where in self.order["skipped"]:  # it ended the process last time
            self._finish(number, {"cause": "timeout", "text": "", "name": "", "frames": [where[:2]]})
            return
        is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
        if not isinstance(statement, ast.FunctionDef):
            self.announce([*where, is_import])
        in_time = time.process_time() < self._out_of_time
        try:
            failures.start_clock(0 if is_import else self.order["seconds"] if in_time else _WHEN_OUT_OF_TIME)
            run()
            failures.start_clock(0)
        except BaseException:
            failures.start_clock(0)
            self.failed(number)
        else:
            self.done(number)

    def unreadable(self, text: str, failure: dict[str, Any], start: list[int]) -> None:
        failure["frames"] = failure["frames"] or [start]
        self.failures.append(failure)
        for name in re.findall(r"(?m)^(?:def +|class +)(\w+)", text) or re.findall(r"(?m)^\s*(\w+)\s*=", text):
            self.spoilage.names[name] = failure

    def may_lack_names(self, failure: dict[str, Any]) -> None:
        self.spoilage.names.setdefault(EVERYTHING, failure)

    def note(self, mishap: dict[str, Any]) -> None:
        """Something that raises nothing, but may spoil the statement under way."""
        self._stand_in = self._stand_in or mishap
        if self._running and (self._running[-1][1] or {"cause": "cut"})["cause"] == "cut":
            self._running[-1][1] = mishap

    def take_stand_in(self) -> Any:
        """The first thing since the last time that may not have acted as it did for the author."""
        found = self._stand_in or next(iter(old_pandas.DOUBTS), None)
        self._stand_in = None
        old_pandas.DOUBTS.clear()
        return found

    def begin(self, number: int) -> None:
        if self.watching:
            self._running.append([number, None])

    def done(self, number: int) -> None:
        if self.watching:
            self._finish(number, None)

    def failed(self, number: int) -> None:
        if not self.watching or sys.exc_info()[0] is failures.Stop:
            raise
        failure = failures.current()
        self._finish(number, failure)
        if failure["cause"] == "timeout" and self._running:  # the rest of its function has time again
            failures.start_clock(self.order["seconds"] if time.process_time() < self._out_of_time else 0.01)

    def _finish(self, number: int, failure: Any) -> None:
        mishap = None
        while self._running:  # a statement that returned never said that it was done
            begun, met = self._running.pop()
            mishap = mishap or met
            if begun == number:
                break
        if failure and failure["cause"] == "undefined":
            failure = self.spoilage.behind([failure["name"]]) or failure
        cause = mishap if mishap and mishap["cause"] != "cut" else failure or mishap
        earlier = self.spoilage.behind_statement(self.statements[number]) if cause else None
        is_news = cause and not earlier and not (failure and mishap and mishap["cause"] == "cut")
        if is_news and len(self.failures) < _MOST_FAILURES and cause not in self.failures:
            self.failures.append(cause)
        self.spoilage.record(self.statements[number], cause)

    def spoilt_now(self) -> Any:
        """The failure on which the statement under way depends."""
        if not self._running:
            return None
        number, mishap = self._running[-1]
        earlier = self.spoilage.behind_statement(self.statements[number])
        return mishap if mishap and mishap["cause"] != "cut" else earlier or mishap

    def define(self, key: Key) -> Callable[[Any], Any]:
        def register(function: Any) -> Any:
            self.functions[key] = function
            return function

        return register

    def enter(self, key: Key) -> None:
        frame = sys._getframe(1)
        caller: Any = frame.f_back
        # One line of a function is another call when another statement of the program has led to it.
        site = caller.f_code, caller.f_lasti, self._running[-1][0] if self._running else None
        sites = self._call_sites.setdefault(key, set())
        if site not in sites and len(sites) < _MOST_CALLS and len(self.scenes) < _MOST_SCENES:
            sites.add(site)
            self._keys[frame.f_code] = key
            self.sighted(key, frame)

    def sighted(self, key: Key, frame: Any) -> None:
        self.scenes.append(Scene(self, key, self.functions[key], frame))

    def dial(self, name: str, value: Any) -> Any:
        return value

    def loop(self, key: Key | None, iterable: Any = FOREVER) -> Any:
        """What a loop goes through. A comprehension has no key."""
        if not self.watching:
            return iterable
        state: dict[str, Any] = {"key": key, "passes": 0, "length": 0, "cut": False}
        if key:
            if key not in self.loops:
                self.loops[key] = state
                state["inside"] = self._under_way(sys._getframe(1))
            self._open_loops.append(state)
        return self.counted(state, iterable)

    def counted(self, state: dict[str, Any], iterable: Any) -> Iterator[Any]:
        """A loop is left once it has used up its passes, and sooner if its length shows that it is going to."""
        before, most = self._passes, self.order["passes"]
        length = state["length"] = len(iterable[: most + 1]) if isinstance(iterable, (range, list)) else 0
        for item in iterable:
            used, own = self._passes - before, state["passes"]
            is_long = used >= most or (used >= _PASSES_TO_FORESEE and used * length > most * own)
            if is_long and own >= _FEWEST_PASSES and self.watching:
                state["cut"] = True
                self.note(failures.mishap("cut"))
                return
            self._passes += 1
            state["passes"] += 1
            yield item

    def ended(self) -> None:
        """A while loop's test has failed, so the pass that was counted never began."""
        if self.watching and self._open_loops:
            self._open_loops[-1]["passes"] -= 1

    def left(self, key: Key) -> None:
        while self._open_loops and self._open_loops.pop()["key"] != key:
            pass

    def _under_way(self, frame: Any) -> list[Any]:
        calls = []
        while frame is not None:
            if frame.f_code in self._keys:
                calls.append(["call", *self._keys[frame.f_code]])
            frame = frame.f_back
        return calls[::-1][:50] + [["loop", *state["key"]] for state in self._open_loops[:50]]

    def report(self) -> dict[str, Any]:
        names, loops = self._live_names(), list(self.loops.values())[:300]
        for key, function in list(self.functions.items())[:_MOST_SCENES]:
            self.scenes.append(Scene(self, key, function, None))
        return {
            "scenes": [{**scene.report(), "names": names.get(id(scene.function), [])} for scene in self.scenes],
            "loops": [[each[field] for field in ("key", "passes", "length", "inside")] for each in loops],
            "failures": self.failures[:_MOST_FAILURES],
        }

    def _live_names(self) -> dict[int, list[str]]:
        """The names of the functions that are left. Some were not defined here, but made or imported."""
        names: dict[int, list[str]] = {}
        defined = {id(function) for function in self.functions.values()}
        for module in self.modules.loaded.values():
            for name, value in list(vars(module).items()):
                if id(value) in defined:
                    names.setdefault(id(value), []).append(name)
                elif values.is_own_class(value):
                    for attribute, method in vars(value).items():
                        names.setdefault(id(getattr(method, "__func__", method)), []).append(attribute)
                        self.owners[id(method)] = value
                elif name in self.order["program"]["assigned"] and _is_made_function(value):
                    key = tuple(self.order["program"]["assigned"][name])
                    self.functions[key] = value
                    self.made.add(key)
                    names.setdefault(id(value), []).append(name)
        return names


def _is_made_function(value: Any) -> bool:
    return isinstance(value, (functools.partial, np.ufunc, np.vectorize)) or inspect.isfunction(value)

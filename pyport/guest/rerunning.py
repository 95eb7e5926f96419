"""Run a program again for the sake of one loop: what it starts from and what it leaves, with some values changed."""

from __future__ import annotations

import sys

import numpy as np

from . import failures, values, wire
from .watching import FOREVER, Watcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .watching import Key


class LoopWatcher(Watcher):
    def __init__(self, sources: dict[str, Any], order: dict[str, Any], announce: Callable[[Any], None]) -> None:
        super().__init__(sources, order, announce)
        self.dials = {name: (wire.unpack(old), wire.unpack(new)) for name, old, new in order["dials"]}
        self.target = tuple(order["loop"])
        self.outcome: dict[str, Any] = {}
        self._state: dict[str, Any] = {}  # of the loop, once it has begun
        self._frame: Any = None
        self._outer_error: Any = None

    def run(self) -> None:
        try:
            super().run()
        finally:
            sys.setprofile(None)

    def sighted(self, key: Key, frame: Any) -> None:
        pass

    def dial(self, name: str, value: Any) -> Any:
        old, new = self.dials[name]
        array = None if self._state else values.numbers(value)
        if array is None or array.size != old.size or not np.array_equal(array.ravel(), old.ravel()):
            return value
        return values.like(value, new.reshape(array.shape))

    def loop(self, key: Key | None, iterable: Any = FOREVER) -> Any:
        if key != self.target or self._state:
            return iterable if self._frame else super().loop(key, iterable)
        self._frame, self._outer_error = sys._getframe(1), sys.exc_info()[1]
        self._state = {"key": key, "passes": 0, "cut": False}
        self._open_loops = [self._state]
        self.outcome = {"before": self._variables(), "spoilt": self.spoilt_now()}
        self.take_stand_in()
        failures.start_clock(self.order["seconds in the loop"])
        return self._limited(iterable)

    def _limited(self, iterable: Any) -> Iterator[Any]:
        for item in iterable:
            if self._state["passes"] >= self.order["loop passes"]:
                self._state["cut"] = True
                return
            self._state["passes"] += 1
            yield item

    def ended(self) -> None:
        if not self._frame:
            super().ended()
        elif sys._getframe(1) is self._frame and sys._getframe(1).f_lineno == self.target[1]:
            self._state["passes"] -= 1

    def left(self, key: Key) -> None:
        if key != self.target or sys._getframe(1) is not self._frame or "after" in self.outcome:
            super().left(key)
            return
        raised = sys.exc_info()[1] is not self._outer_error and sys.exc_info()[0] is not GeneratorExit
        self.outcome.update(after=self._variables(), passes=self._state["passes"], cut=self._state["cut"])
        self.outcome.update(failure=failures.current() if raised else None)
        self.outcome["spoilt"] = self.outcome["spoilt"] or self.take_stand_in()
        frame, self._frame = self._frame, None
        if raised or frame.f_locals is frame.f_globals or self._is_whole_program(frame):
            raise failures.Stop

        def await_return(current: Any, event: str, value: Any) -> None:
            if current is frame and event == "return":
                self.outcome["returned"] = wire.pack(value, values.MOST_NUMBERS)
                raise failures.Stop

        sys.setprofile(await_return)

    def _is_whole_program(self, frame: Any) -> bool:
        return frame.f_code.co_name in self.order["program"]["drivers"]

    def _variables(self) -> list[Any]:
        """Those that the loop's own code names come first, as there may not be room for all."""
        frame = self._frame
        scopes = [("local", frame.f_locals)]
        if frame.f_locals is not frame.f_globals:
            scopes.append(("global", {k: v for k, v in frame.f_globals.items() if k not in frame.f_locals}))
        roots = [
            ((kind, name), value)
            for kind, scope in scopes
            for name, value in scope.items()
            if not name.startswith("__") and value is not vars(np).get(name, self)
        ]
        roots.sort(key=lambda root: root[0][1] not in self.order["names"])
        named = (root for root in roots if root[0][1] in self.order["names"])
        inner = [((*spot, step), item) for spot, value in named for step, item in values.columns(value)]
        return values.described(dict(inner + roots))

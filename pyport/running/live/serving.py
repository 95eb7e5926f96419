"""The guest's server, given functions that exist already in place of a program to run."""

import functools
import io
import json
import time
import types
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from pyport.guest.serving import Server
from pyport.guest.watching import Watcher
from pyport.running.live.reach import wrapped_by
from pyport.running.live.source import ELSEWHERE, LiveCode


class LiveWatcher(Watcher):
    def __init__(
        self, code: LiveCode, units: Mapping[str, int], order: dict[str, Any], copied: Callable[[Any], Any]
    ) -> None:
        super().__init__({}, order, print)
        self._names: dict[int, list[str]] = {}  # by the id of a function
        for namespace in code.reach.namespaces:
            module = self.modules.loaded[str(id(namespace))] = _Module()  # type: ignore[assignment]
            module.__dict__ = namespace
            namespace.update(self.hooks(), __watching__=False)  # for edits in an older dialect
        for function, definition in code.found.items():
            self.functions[units[code.homes[function]], definition.place.line or 0] = function
        for number, given in enumerate(code.given):
            if not isinstance(given, type):
                self._take(number, copied(given), code, units)

    def _take(self, number: int, copy: Any, code: LiveCode, units: Mapping[str, int]) -> None:
        """What a decorator has made of a definition stands for it. Any other callable is known by its signature."""
        given = code.given[number]
        inner = [function for function in wrapped_by(given) if function in code.homes]
        own_name = getattr(given, "__name__", inner[0].__name__ if inner else type(given).__name__)
        names = code.names[number] or [own_name]
        decorated = [each for each in inner if each.__name__ in (*names, getattr(given, "__name__", ""))]
        same_call = decorated if not isinstance(given, types.MethodType | functools.partial) else []
        written = next((each for each in (*same_call[::-1], given) if each in inner and each in code.found), None)
        if written:
            key = units[code.homes[written]], code.found[written].place.line or 0
        else:
            key = units[ELSEWHERE], number + 1
            self.made.add(key)
        self.functions[key] = copy
        self._names[id(copy)] = names

    def run(self) -> None:
        pass

    def _live_names(self) -> dict[int, list[str]]:
        """A function that was given comes before any other of its name."""
        taken = {name for names in self._names.values() for name in names}
        others = {key: [name for name in names if name not in taken] for key, names in super()._live_names().items()}
        return others | self._names


class _Module:
    """Its attributes are a namespace, which in a notebook need not be any module's."""


class LiveJob(Server):
    """Takes the place of a process. A request has been answered by the time it is sent."""

    def __init__(self, code: LiveCode, units: Mapping[str, int], copied: Callable[[Any], Any]) -> None:
        super().__init__(io.BytesIO(), io.BytesIO())
        self.code, self.units, self.copied = code, units, copied
        self._unread: deque[bytes] = deque()
        self._is_interrupted = False

    def allow(self, seconds: float) -> None:
        pass

    @property
    def seconds(self) -> float:
        return time.thread_time()

    def send(self, message: bytes) -> None:
        request = json.loads(message)
        getattr(self, request["do"])(request)

    def receive(self, most_bytes: int) -> bytes:
        return self._unread.popleft()

    def load(self, request: dict[str, Any]) -> None:
        pass

    def watch(self, request: dict[str, Any]) -> None:
        request["program"]["assigned"] = {}
        watcher = self.watchers[request["program"]["file"]] = LiveWatcher(self.code, self.units, request, self.copied)
        self._run(watcher)
        self._reply(watcher.report())

    def _call(self, *arguments: Any) -> dict[str, Any]:
        try:
            return super()._call(*arguments)
        except KeyboardInterrupt:  # the user's, and no fault of the function
            self._is_interrupted = True
            raise

    def _reply(self, reply: dict[str, Any]) -> None:
        if self._is_interrupted:
            raise KeyboardInterrupt
        self._unread.append(json.dumps({**reply, "dialects": []}).encode())

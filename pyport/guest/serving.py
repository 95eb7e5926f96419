"""Answer pyport's requests about one hand-in, a line for each. Nothing is judged here."""

from __future__ import annotations

import binascii
import contextlib
import functools
import json
import re
import sys
import warnings

import numpy as np

from . import chance, data, dialects, failures, wire
from .callbacks import callback
from .channel import send
from .narrating import Narrator
from .patching import compiled, patched
from .rerunning import LoopWatcher
from .tracing import Tracer
from .watching import Watcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import IO, Any

    from .scenes import Scene


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """This changes the process, which ends with the hand-in."""
    for module in (data, dialects, chance):
        module.install()
    sys.setrecursionlimit(5000)  # a recursive descent goes 1,600 calls deep
    np.seterr(all="ignore")
    warnings.simplefilter("ignore")
    server = Server(requests, replies)
    for line in iter(requests.readline, b""):
        request = json.loads(line)
        del line  # it may hold large arrays
        getattr(server, request["do"])(request)


def _tracer(request: dict[str, Any]) -> Any:
    if not request.get("trace"):
        return contextlib.nullcontext()
    return Tracer(request["trace"])


class Server:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.requests, self.replies = requests, replies
        self.sources: dict[str, Any] = {}
        self.files: dict[str, Any] = {}
        self.pieces: dict[int, bytearray] = {}
        self.watchers: dict[str, Watcher] = {}
        self.values: dict[str, Any] = {}
        self.scene: Scene | None = None  # whose variables are in place
        self.is_old = False

    def piece(self, request: dict[str, Any]) -> None:
        self.pieces.setdefault(request["of"], bytearray()).extend(binascii.a2b_base64(request["data"]))

    def _bytes(self, sent: str | int) -> Any:
        return self.pieces.pop(sent) if isinstance(sent, int) else binascii.a2b_base64(sent)

    def load(self, request: dict[str, Any]) -> None:
        self.sources.update(request["sources"])
        self.files.update({name: self._bytes(sent) for name, sent in request["data"].items()})
        data.OFFER.files, data.OFFER.main = self.files, request["main data"]

    def watch(self, request: dict[str, Any]) -> None:
        kind = Narrator if request.get("narrate") else Watcher
        watcher = self.watchers[request["program"]["file"]] = kind(self.sources, request, self._announce)
        self._run(watcher)
        self._reply(watcher.report())

    def rerun(self, request: dict[str, Any]) -> None:
        watcher = LoopWatcher(self.sources, request, self._announce)
        data.OFFER.files = {**self.files, **{name: self._bytes(sent) for name, sent in request["data"].items()}}
        with _tracer(request) as tracer:
            self._run(watcher)
        data.OFFER.files = self.files
        self._reply({"trace": tracer.record()} if tracer else watcher.outcome)

    def call(self, request: dict[str, Any]) -> None:
        """A call that runs out of time or memory ends its batch."""
        for key, packed in request.pop("values").items():
            is_handle = packed == "callback"
            if isinstance(packed, dict) and isinstance(packed.get("data"), int):
                packed["data"] = self._bytes(packed["data"])
            self.values[key] = callback(key, self.requests, self.replies) if is_handle else wire.unpack(packed)
        for call in request["calls"]:
            watcher = self.watchers[call["program"]]
            watcher.take_stand_in()
            tracer = None
            try:
                try:
                    failures.start_clock(call["seconds"])
                    with _tracer(request) as tracer:
                        reply = self._call(watcher, call)
                finally:
                    failures.start_clock(0)
            except BaseException:
                reply = {"failure": failures.current()}
            self._reply({"trace": tracer.record()} if tracer else {**reply, "stand-in": watcher.take_stand_in()})
            if reply.get("failure", {}).get("cause") in ("memory", "" if call["patches"] else "timeout"):
                break

    def _call(self, watcher: Watcher, call: dict[str, Any]) -> dict[str, Any]:
        scene: Scene = watcher.scenes[call["scene"]]
        if scene is not self.scene:
            self.scene = scene
            scene.restore()
        if watcher.order["program"]["draws"]:
            chance.reset()

        def value(source: Any) -> Any:
            return watcher.scenes[source].function if isinstance(source, int) else self.values.get(source)

        settings = [(spot, value(source), holder) for spot, source, holder in call["settings"]]
        run = functools.partial(scene.call, settings, call["order"], call["room"])
        return self._patched(run, watcher, scene, call["patches"]) if call["patches"] else run()

    def _patched(self, run: Callable[[], Any], watcher: Watcher, scene: Scene, patches: list[Any]) -> Any:
        """Edits are compiled as they stand, until some code turns out to need an older dialect."""
        python2 = watcher.order["program"]["python2"]
        dialect = python2 if python2 or self.is_old else None
        changes = [(compiled(text, at, line, dialect), watcher.functions.get((at, line))) for at, line, text in patches]
        try:
            with patched(changes, scene.namespace):
                return run()
        except (TypeError, ValueError) as error:
            if dialect is not None or not re.search("0-dimensional arrays|element with a sequence", str(error)):
                raise
        self.is_old = True
        return self._patched(run, watcher, scene, patches)

    def _run(self, watcher: Watcher) -> None:
        self.scene = None
        chance.reset()
        watcher.run()

    def _announce(self, statement: Any) -> None:
        send(self.replies, {"at": statement})

    def _reply(self, reply: dict[str, Any]) -> None:
        send(self.replies, {**reply, "dialects": sorted(dialects.USED)})
        dialects.USED.clear()

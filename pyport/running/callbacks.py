"""Answer a port's calls of a function handle, from a second confined Octave that runs beside it."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyport.bridge import protocol
from pyport.errors import PyportError
from pyport.guest import wire
from pyport.running.hosting import Host
from pyport.running.model import Callback
from pyport.running.octave import process
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended, Job
from pyport.sandbox.settings import Settings

_MOST_CALLS, _MOST_CALLS_FOR_EDITS = 100_000, 3_000
_MOST_BYTES = 2**24


class Callbacks:
    def __init__(self, host: Host) -> None:
        self.settings = host.settings if isinstance(host, Sandbox) else Settings(limits=host.limits)
        self._sandbox: Sandbox | None = None
        self._job: Job | None = None
        self._known: dict[Callback, str] = {}  # the variable that holds each in Octave
        self._answers: dict[tuple[Callback, str], dict[str, Any]] = {}
        self._counts = {False: 0, True: 0}

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
        self._sandbox = self._job = None
        self._known.clear()

    def answer(self, callback: Callback, packed: Sequence[Any], for_an_edit: bool) -> bytes:
        """The arguments come from the hand-in, so only numbers and text are passed on."""
        key = callback, json.dumps(packed)
        if key not in self._answers:
            arguments = [wire.unpack(each) for each in packed]
            self._counts[for_an_edit] += 1
            if self._counts[for_an_edit] > (_MOST_CALLS_FOR_EDITS if for_an_edit else _MOST_CALLS):
                return json.dumps({"unable": f"a function handle is called over {_MOST_CALLS:,} times"}).encode()
            if not all(isinstance(each, np.ndarray | str) for each in arguments):
                return json.dumps({"unable": "a function handle takes only numbers and text"}).encode()
            try:
                self._answers[key] = self._evaluated(callback, arguments)
            except (Ended, PyportError, ValueError):
                self.close()
                return json.dumps(
                    {"unable": "a function handle needs a confined Octave, which did not answer"}
                ).encode()
        return json.dumps(self._answers[key]).encode()

    def _evaluated(self, callback: Callback, arguments: list[Any]) -> dict[str, Any]:
        """A flat array is a column, or a row if only that gives a vector."""
        flat = [isinstance(each, np.ndarray) and each.ndim == 1 for each in arguments]
        reply = self._ask(callback, arguments)
        if any(flat) and not _is_vector(reply):
            rows = [each[None] if is_flat else each for each, is_flat in zip(arguments, flat, strict=True)]
            other = self._ask(callback, rows)
            reply = other if _is_vector(other) or "error" in reply else reply
        return reply

    def _ask(self, callback: Callback, arguments: list[Any]) -> dict[str, Any]:
        if self._job is None:
            self._sandbox = Sandbox(self.settings)
            # In its working folder, the files that a handle names can be seen from anywhere.
            files = {f"{name}.m": source.encode() for name, source in callback.sources.items()}
            self._job = process.start(self._sandbox, files)
        code = ""
        if callback not in self._known:
            self._known[callback] = f"pyport_handle{len(self._known)}"
            code = f"try, {self._known[callback]} = {protocol.literal(callback)}; end; "
        given = ",".join(map(_literal, arguments))
        self._job.allow(self.settings.limits.seconds)
        self._job.send((code + protocol.call(self._known[callback], callback.outputs, f"{{{given}}}")).encode())
        reply = dict(json.loads(process.receive(self._job, _MOST_BYTES)))
        if "error" in reply and wire.unpack(reply["error"])[1] == "Octave:undefined-function":
            return {"unable": "a function handle needs a function that is not in a file of its own"}
        return reply


def _literal(value: Any) -> str:
    """Python's integers are Octave's doubles."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        return repr(float(value)) if not value.ndim else protocol.literal(value.astype(float))
    return protocol.literal(value)


def _is_vector(reply: dict[str, Any]) -> bool:
    outputs = wire.unpack(reply.get("outputs")) or [None]
    return isinstance(outputs[0], np.ndarray) and outputs[0].squeeze().ndim < 2

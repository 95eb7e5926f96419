"""Run a script once in a confined Octave, unchanged and headless. bridge/m/pyport_watch.m reports from inside."""

import json
import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np

from pyport.bridge import mfile, protocol
from pyport.bridge.statements import Block
from pyport.exercise.answers import seeding
from pyport.exercise.model import Exercise
from pyport.exercise.script import Moment, Numbers, RecordedCall, Run, Stop
from pyport.guest import narrating, wire
from pyport.running.ending import failure_of
from pyport.running.octave import process, stand_ins
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended, Job
from pyport.scripts import cases, octave_flow
from pyport.tracing import octave as tracing

_STAGED = "pyport_original"  # the script's own name may be no name that Octave can call
_LIMITS = {
    "calls": 8,  # of one function
    "fresh": 3,  # of them from one top-level statement, so that later statements have their turn
    "looks": 30,  # at one function during one statement
    "large": 2,  # calls of one function with large arguments
    "shared": 10_000,  # numbers, above which an array is large
    "bytes": 200 * 10**6,  # of all the large arrays
    "piece": 100_000,
    "whole": narrating.WHOLE,
    "sample": narrating.SAMPLE,
}
_LONGEST_LINE = 64 * 2**20
_SETS_ANYTHING = {"load", "eval", "run", "source"}


def record(exercise: Exercise, sandbox: Sandbox, progress: Callable[[str], None]) -> Run:
    script = exercise.script
    assert script
    statements = octave_flow.statements(script, exercise.sources)
    functions = cases.worth_watching(exercise)
    scripts = {name for name, text in exercise.sources.items() if mfile.signature(text) is None}
    steps = ";".join(
        f"{each.place.line},{protocol.literal(tuple(sorted(each.sets)))},"
        f"{int(bool(each.reads & (_SETS_ANYTHING | scripts)))}"
        for each in statements
    )
    watched = ";".join(_described(name, exercise.sources[name]) for name in functions)
    limits = ",".join(f"'{name}',{count}" for name, count in _LIMITS.items())
    breakpoints = "".join(
        f"try, pyport_line = dbstop('in','{_STAGED}','at','{each.place.line}','if','pyport_watch(\"at\", {k})'); end, "
        for k, each in enumerate(statements, 1)
    )
    code = (
        f"{stand_ins.KEEP_REAL} addpath([pwd '/pyport_stand_ins']); addpath([pwd '/pyport_sources']); "
        f"dup2(stderr, stdout); pyport_reply(['{{\"version\":\"' version '\"}}']); "
        f"pyport_watch('start', {{{steps}}}, {{{{{watched}}}, struct({limits})}}); {breakpoints} {seeding(0)} "
        f"try, {_STAGED}; catch pyport_e, pyport_reply(pyport_failure(pyport_e)); end, "
        f"eval('pyport_watch(\"at\", {len(statements) + 1});'); pyport_reply('{{}}');"
    )
    reader = _Reader(exercise, [each.place.line or 0 for each in statements], functions, progress)
    try:
        job = process.start(sandbox, {**exercise.data, **_staged(exercise)})
        job.send(code.encode())
        reader.read(job, sandbox.settings.limits.seconds_in_all)
    except Ended as ended:
        failure = failure_of(sandbox, ended)
        reader.stopped(failure.text or "it took too long, which --timeout can change")
    finally:
        sandbox.finish()
    return reader.run


def _staged(exercise: Exercise) -> dict[str, bytes]:
    assert exercise.script
    sources = {**exercise.sources, _STAGED: exercise.script.source}
    words = {word for text in sources.values() for word in re.findall(r"\w+", text)} - set(sources)
    files = {f"pyport_stand_ins/{name}.m": text for name, text in stand_ins.headless(words).items()}
    files |= {f"pyport_sources/{name}.m": text for name, text in sources.items() if re.fullmatch(r"\w+", name)}
    return {name: text.encode() for name, text in files.items()}


def _described(name: str, source: str) -> str:
    """A function's row in the plan: where it begins and returns, and what it takes and gives."""
    block = mfile.functions(source)[0]
    signature, first = mfile.signature_of(block), block.body[0]
    plan = tracing.plan({name: source})
    exits = [line.place.line for line in plan if line.kind == "return" and line.function == 0]
    # A breakpoint on a `while` cannot tell a call from a pass. Such a function is called again afterwards.
    if first.line in exits or (isinstance(first, Block) and first.keyword in ("while", "do")):
        exits = []
    names = (protocol.literal(each) for each in (signature.parameters, signature.outputs))
    return f"{protocol.quote(name)},{first.line},{exits},{','.join(names)}"


class _Reader:
    def __init__(
        self, exercise: Exercise, lines: list[int], functions: list[str], progress: Callable[[str], None]
    ) -> None:
        assert exercise.script
        self.file, self.sources, self.lines = exercise.script.file, exercise.sources, lines
        self.functions, self.progress = functions, progress
        self.run = Run()
        self._moment: Moment | None = None  # under way
        self._shared: dict[int, Any] = {}
        self._filled = 0  # of the large array that is arriving

    def read(self, job: Job, seconds: float) -> None:
        job.allow(seconds)
        while True:
            line = job.receive(_LONGEST_LINE).decode(errors="replace")
            if not line.startswith(protocol.MARK):
                if self._moment and len(self._moment.printed) < narrating.MOST_PRINTED:
                    self._moment.printed += line[: narrating.MOST_PRINTED]
                continue
            if self._moment:
                self._moment.printed = self._moment.printed.removesuffix("\n")  # every reply begins with one
            try:
                reply = json.loads(line.removeprefix(protocol.MARK))
                if not reply:
                    return
                self._take(reply)
            except (ValueError, TypeError, LookupError):
                raise Ended("garbled") from None

    def stopped(self, reason: str) -> None:
        if self._moment or not self.run.moments:
            self.run.stop = self.run.stop or Stop(self.file, self._moment.line if self._moment else 1, reason, True)

    def _take(self, reply: dict[str, Any]) -> None:
        if "version" in reply:
            self.run.version = str(reply["version"])
        elif "at" in reply:
            self._next_statement(reply["at"], reply["values"])
        elif "piece" in reply:
            self._add_piece(reply["shared"], reply["shape"], wire.unpack(reply["piece"]).ravel())
        elif "call" in reply:
            self._add_call(reply)
        else:
            self._fail(json.dumps(reply))

    def _next_statement(self, number: int, values: list[Any]) -> None:
        if self._moment and not self.run.stop:
            for name, shape, packed in values:
                self._moment.values[wire.unpack(name)] = Numbers(tuple(shape), wire.unpack(packed))
            self.run.moments.append(self._moment)
        self._moment = Moment(self.lines[number - 1]) if number <= len(self.lines) else None
        if self._moment:
            self.progress(f"Octave is at {self.file}, line {self._moment.line} of {self.lines[-1]}")

    def _add_piece(self, number: int, shape: list[int], piece: Any) -> None:
        if number not in self._shared:
            self._shared[number], self._filled = np.empty(shape, piece.dtype, order="F"), 0
        if not np.can_cast(piece.dtype, self._shared[number].dtype):  # its first piece happened to be real
            self._shared[number] = self._shared[number].astype(piece.dtype, order="F")
        self._shared[number].reshape(-1, order="F")[self._filled : self._filled + piece.size] = piece
        self._filled += piece.size

    def _add_call(self, reply: dict[str, Any]) -> None:
        def unpacked(listed: list[Any]) -> list[Any]:
            return [self._shared[each["shared"]] if "shared" in each else wire.unpack(each) for each in listed]

        name = self.functions[reply["call"] - 1]
        signature = mfile.signature(self.sources[name])
        assert signature
        try:
            again = "reply" in reply
            outputs = protocol.outputs(json.dumps(reply["reply"]), signature.outputs) if again else None
        except protocol.OctaveError:
            return
        outputs = unpacked(reply["outputs"]) if outputs is None else outputs
        line, arguments = self.lines[reply["step"] - 1], unpacked(reply["arguments"])
        self.run.calls.append(RecordedCall(name, line, arguments, outputs, reply["asked"], reply["seconds"]))

    def _fail(self, reply: str) -> None:
        try:
            protocol.outputs(reply)
        except protocol.OctaveError as error:
            if error.identifier != "pyport:exit":
                frames = ((PurePath(file).stem, line) for file, line in error.frames if "pyport_sources" in file)
                name, line = next(frames, (_STAGED, self._moment.line if self._moment else 1))
                reason = re.sub(rf"\S*{_STAGED}(\.m)?", self.file, " ".join(str(error).split()))[:300]
                self.run.stop = Stop(self.file if name == _STAGED else f"{name}.m", line, reason)

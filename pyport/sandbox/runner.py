"""Make calls in the sandbox, in either language. Replies are untrusted: bounded, and read as plain data."""

import contextlib
import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, Self

from pyport.bridge import protocol
from pyport.bridge.locate import OctaveUnusable, require_octave
from pyport.errors import PyportError
from pyport.guest import wire
from pyport.result import Place
from pyport.sandbox import limits
from pyport.sandbox.calls import Call, Failure, OctaveProgram, Outcome, PythonProgram
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended, Job

# Slow to load, and safe to load before a fork.
_SHARED = ("pandas", "numpy.random", "scipy.io", "scipy.linalg", "scipy.optimize", "scipy.special")
_MOST_ANSWER_BYTES = 512 * 2**20
_CAUSES = {
    "output": "it sent more output than is allowed",
    "files": f"it wrote more than {limits.MAX_SCRATCH_BYTES >> 20} MB or {limits.MAX_SCRATCH_FILES} files",
    "threads": f"it started more than {limits.MAX_THREADS} threads",
    "garbled": "it wrote over its own results",
}


class Runner:
    """One hand-in's calls. Its process is started when needed, and again if a call ends it."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.limits = sandbox.settings.limits
        self._job: Job | None = None
        self._sent: dict[int, Any] = {}  # by id; holding each object keeps its id unique
        self._loaded: dict[tuple[PythonProgram, bool], Outcome] = {}
        self._unloadable: dict[PythonProgram, Outcome] = {}
        self._staged: tuple[OctaveProgram, protocol.Scope] | None = None  # an Octave holds one program
        self._deadline = time.monotonic() + self.limits.seconds * limits.TOTAL_FACTOR * limits.WALL_FACTOR + 30

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._finish()

    def run(self, calls: Sequence[Call]) -> list[Outcome]:
        """The outcome of each call, up to the first that runs out of time or memory, or ends the process."""
        outcomes: list[Outcome] = []
        try:
            for position, call in enumerate(calls):
                if time.monotonic() > self._deadline:
                    raise Ended("timeout")
                if isinstance(call.program, OctaveProgram):
                    outcomes.append(self._octave(call, call.program))
                else:
                    outcomes.append(self._python(call, call.program, () if position else calls))
                if (failure := outcomes[-1].failure) and failure.fatal:
                    self._finish()
                    break
        except Ended as ended:
            outcomes.append(Outcome(failure=_ending(ended.cause, self._finish())))
        return outcomes

    def replies(self, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
        """Run protocol code in a confined Octave, beside these .m sources and data files."""
        replies: list[str] = []
        try:
            job = self._start_octave()
            scope = self._stage(job, sources, files)
            job.send(f"{scope.run(code)} pyport_reply('end');".encode())
            while True:
                job.allow(self.limits.seconds)
                reply = _marked_line(job, _MOST_ANSWER_BYTES - sum(map(len, replies)))
                if reply == "end":
                    return replies
                replies.append(reply)
        except Ended as ended:
            failure = _ending(ended.cause, self._finish())
            cause = failure.message or f"a call took more than {self.limits.seconds:g} s (see --timeout)"
            raise PyportError(f"Octave did not finish running the reference: {cause}.") from None
        finally:
            self._finish()

    def _finish(self) -> int | None:
        self._job = None
        self._sent.clear()
        self._loaded.clear()
        self._staged = None
        return self.sandbox.finish()

    def _python(self, call: Call, program: PythonProgram, batch: Sequence[Call]) -> Outcome:
        if program in self._unloadable:
            return self._unloadable[program]
        job = self._job = self._job or self.sandbox.start(_shared_libraries(program))
        job.allow(call.seconds)
        if batch:
            job.send(self._batch(batch))
        key = program, call.old_numpy
        if key not in self._loaded:
            job.allow(self.limits.seconds)
            try:
                with _untrusted():
                    loaded = json.loads(job.receive(2**20))
                    failures = tuple(_failure(each, program) for each in loaded["failures"])
                    self._loaded[key] = Outcome(None, {}, None, failures, str(loaded["guessed"] or "")[:200])
            except Ended as ended:
                failure = _ending(ended.cause, self._finish())
                self._unloadable[program] = Outcome(failure=failure, load_failures=(failure,))
                return self._unloadable[program]
            job.allow(call.seconds)
        with _untrusted():
            reply = json.loads(job.receive(_room_in_bytes(call)))
            if "failure" in reply:
                return replace(self._loaded[key], failure=_failure(reply["failure"], program))
            changed = {str(name): wire.unpack(value) for name, value in reply["changed"].items()}
            return replace(self._loaded[key], value=wire.unpack(reply["value"]), changed=changed)

    def _batch(self, calls: Sequence[Call]) -> bytes:
        programs: dict[str, Any] = {}
        values: dict[str, Any] = {}

        def key(item: Any) -> str:
            if id(item) not in self._sent:
                self._sent[id(item)] = item
                if isinstance(item, PythonProgram):
                    programs[str(id(item))] = item.description
                else:
                    values[str(id(item))] = wire.pack(item)
            return str(id(item))

        described = [
            {
                "program": key(call.program),
                "arguments": [(a.passing, a.name, key(a.value), a.holder) for a in call.arguments],
                "seconds": call.seconds,
                "room": call.room,
                "old_numpy": call.old_numpy,
            }
            for call in calls
        ]
        return json.dumps({"programs": programs, "values": values, "calls": described}).encode()

    def _start_octave(self) -> Job:
        octave = require_octave("Running .m files needs Octave.")
        opening = protocol.prepare(self.sandbox.scratch)
        job = self.sandbox.start(octave=octave)
        job.allow(30)
        try:
            job.send(f"{opening} pyport_reply('ready');".encode())
            _marked_line(job, 2**20)
        except Ended:
            self._finish()
            hint = (
                ""
                if self.sandbox.settings.trust
                else (
                    " Snap, Flatpak and launcher scripts cannot be confined: run `pyport install-octave` and "
                    "set OCTAVE_EXECUTABLE to the path that it prints."
                )
            )
            raise OctaveUnusable(f"{octave.executable} did not start.{hint}") from None
        return job

    def _stage(self, job: Job, sources: Mapping[str, str], files: Mapping[str, bytes]) -> protocol.Scope:
        scope = protocol.stage(self.sandbox.scratch, 0, sources)
        for name, content in files.items():
            target = Path(self.sandbox.scratch, name)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        job.send(scope.opening.encode())
        return scope

    def _octave(self, call: Call, program: OctaveProgram) -> Outcome:
        if self._staged is None or self._staged[0] is not program:
            self._finish()  # staging must not write into a folder that a running hand-in can change
            self._job = self._start_octave()
            self._staged = program, self._stage(self._job, program.sources, program.files)
        assert self._job
        arguments = protocol.literal(tuple(argument.value for argument in call.arguments))
        code = protocol.guarded(protocol.call(f"@{program.name}", len(program.outputs), arguments))
        self._job.allow(call.seconds)
        self._job.send(f"clear -global; {self._staged[1].run(code)}".encode())
        reply = _marked_line(self._job, _room_in_bytes(call))
        try:
            with _untrusted():
                outputs = protocol.outputs(reply, program.outputs)
        except protocol.OctaveError as error:
            return Outcome(failure=_octave_failure(error, program))
        return Outcome(outputs if len(outputs) > 1 else next(iter(outputs), None))


def _shared_libraries(program: PythonProgram) -> list[str]:
    """Only those that it uses: each one that is loaded makes every later fork slower."""
    words = set(program.description["words"])
    return [name for name in _SHARED if words.issuperset(name.split("."))]


def _room_in_bytes(call: Call) -> int:
    return 2**20 + 48 * call.room


def _marked_line(job: Job, most_bytes: int) -> str:
    """Octave's next reply. Its other output, on the same pipe, counts towards the limit."""
    while not (line := job.receive(most_bytes)).startswith(protocol.MARK.encode()):
        most_bytes -= len(line)
    return line.decode(errors="replace").removeprefix(protocol.MARK).rstrip()


@contextlib.contextmanager
def _untrusted() -> Iterator[None]:
    """Whatever is wrong with the form of a reply ends the process that sent it."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
        raise Ended("garbled") from None


def _failure(reported: dict[str, Any], program: PythonProgram) -> Failure:
    positions = reported["frames"][-6:] or ([reported["at"]] if "at" in reported else [])
    return Failure(
        tuple(str(name)[:100] for name in reported["types"][:10]) or ("Exception",),
        str(reported["message"])[:1000],
        tuple(replace(program.units[unit], line=int(line) % 10**9) for unit, line in positions),
        tuple(map(str, reported.get("binds", ()))),
    )


def _octave_failure(error: protocol.OctaveError, program: OctaveProgram) -> Failure:
    positions = [(PurePath(file).stem, line) for file, line in reversed(error.frames)]
    message = re.sub(r"\S*pyport_files\d+[/\\]private[/\\]", "", str(error)[:1000])
    kind = "MemoryError" if error.identifier in ("Octave:out-of-memory", "Octave:bad-alloc") else "error"
    if error.identifier == "Octave:parse-error" or message.startswith("parse error"):  # 7 has no identifier for it
        kind, message = "SyntaxError", " ".join(message.split())
        positions += [(name, int(line)) for line, name in re.findall(r"line (\d+).*?(\w+)\.m\b", message)[:1]]
    frames = [Place(program.origins[name], None, max(line, 1)) for name, line in positions if name in program.origins]
    return Failure((kind, error.identifier), message, tuple(frames[-6:]))


def _ending(cause: str, status: int | None) -> Failure:
    if cause == "timeout":
        return Failure(("Timeout",), "")
    died = "it crashed the interpreter" if status and status < 0 and status != -9 else "it ended the process"
    return Failure(("Ended",), _CAUSES.get(cause, died))

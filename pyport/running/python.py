"""A Python hand-in, running in the sandbox. Its replies are untrusted: bounded, and read as plain data."""

import base64
import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from pyport.guest import wire
from pyport.guest.failures import UNIT
from pyport.handin.python import PythonCode
from pyport.handin.python_reach import statements_behind
from pyport.result import Place
from pyport.running import python_program
from pyport.running.ending import failure_of, untrusted
from pyport.running.hosting import Guest, Host
from pyport.running.model import PASSES, Call, Callback, Failure, LoopOutcome, Outcome, Rerun, Scene, Told, Watched
from pyport.running.python_replies import Reader
from pyport.sandbox.job import Ended

if TYPE_CHECKING:
    from pyport.running.callbacks import Callbacks
    from pyport.tracing.steps import Trace

T = TypeVar("T")
_MOST_RESTARTS = 3
_MOST_REPORT_BYTES = 64 * 2**20
_MOST_STATEMENTS = 100_000
_PIECE_BYTES = 2**20
_NUMBERS = itertools.count()  # of what is sent in pieces
_IMPORT_SECONDS = 10  # a statement may be an import, which --timeout is not about


class PythonSession:
    def __init__(self, sandbox: Host, code: PythonCode) -> None:
        self.sandbox, self.code, self.limits = sandbox, code, sandbox.limits
        self.reader = Reader(code)
        self._programs: dict[str, python_program.Program] = {}
        self._patient: set[str] = set()
        self._skipped: list[Any] = []  # statements that ended the process
        self._narrated: dict[str, Watched] = {}
        self._on_statement: Callable[[Any], object] | None = None
        self._job: Guest | None = None
        self._loaded: set[str] = set()
        self._watched: set[str] = set()
        self._sent: dict[int, Any] = {}  # by id; holding each object keeps its id unique
        self._callbacks: Callbacks | None = None

    def close(self) -> None:
        self._forget()
        self.sandbox.finish()
        if self._callbacks:
            self._callbacks.close()

    def seconds(self) -> float:
        return self._job.seconds if self._job else 0

    def watch(self, program: str, patient: bool = False) -> Watched:
        if program in self._narrated and program in self._watched:
            return self._narrated[program]
        if patient:
            self._patient.add(program)
        watched = self._run(program, {"do": "watch"}, lambda reply: self.reader.watched(program, reply))
        if isinstance(watched, Failure):
            return Watched(program, (), (), [watched])
        self._watched.add(program)
        return watched

    def narrate(
        self, program: str, on_statement: Callable[[Place], object], given: Sequence[tuple[Place, str, Any]] = ()
    ) -> Sequence[Told] | None:
        self._patient.add(program)
        self._on_statement = lambda key: on_statement(self.reader.place(key))
        packed = [[*self.reader.key_of(place), name, wire.pack(array)] for place, name, array in given]
        order = {"do": "watch", "narrate": True, "given": packed}
        ran = self._run(program, order, lambda reply: (self.reader.watched(program, reply), self.reader.told(reply)))
        self._on_statement = None
        self._patient.remove(program)  # if it has to be run again, that is only for its functions' sake
        if isinstance(ran, Failure):
            return [Told(Place(program), 0, (), "", ran)]
        self._narrated[program] = ran[0]
        self._watched.add(program)
        return ran[1]

    def rerun(self, rerun: Rerun) -> LoopOutcome:
        outcome = self._run(rerun.program, self._order(rerun), self.reader.loop_outcome, rerun.seconds)
        return LoopOutcome(failure=outcome) if isinstance(outcome, Failure) else outcome

    def trace(self, run: Call | Rerun) -> "Trace | None":
        from pyport.tracing import python as tracing
        from pyport.tracing.steps import read_trace

        program, block = (run.scene.program, run.scene.definition) if isinstance(run, Call) else (run.program, run.loop)
        plan = tracing.plan(statements_behind(self.code, block, self.code.programs[program]))
        files = {(unit.file or "", unit.cell): UNIT % number for number, unit in enumerate(self.reader.units)}
        described = tracing.described(plan, files)

        def read(reply: Any) -> "Trace":
            return read_trace(plan, wire.unpack(reply["trace"]))

        if isinstance(run, Rerun):
            traced = self._run(program, self._order(run) | {"trace": described}, read, run.seconds)
            return None if isinstance(traced, Failure) else traced
        if program not in self._watched:
            self.watch(program)
        if self._job is None:
            return None
        try:
            self._job.allow(run.seconds)
            self._job.send(self._batch(self._job, [run], trace=described))
            with untrusted():
                return read(self._reply(self._job, run, _MOST_REPORT_BYTES))
        except Ended as ended:
            self._failure(ended)
            return None

    def _order(self, rerun: Rerun) -> dict[str, Any]:
        return {
            "do": "rerun",
            "loop": self.reader.key(rerun.loop),
            "names": sorted(rerun.loop.facts.names),
            "loop passes": rerun.passes,
            "seconds in the loop": rerun.seconds,
            "data": _encoded(rerun.data),
            "dials": [[dial.name, wire.pack(dial.old), wire.pack(dial.new)] for dial in rerun.dials],
        }

    def call(self, calls: Sequence[Call]) -> list[Outcome]:
        for program in dict.fromkeys(call.scene.program for call in calls):
            if program not in self._watched:
                self.watch(program)
        outcomes: list[Outcome] = []
        try:
            job = self._job
            if job is None:
                raise Ended("timeout")
            job.allow(self.limits.seconds)
            job.send(self._batch(job, calls))
            for call in calls:
                job.allow(call.seconds)
                with untrusted():
                    outcomes.append(self.reader.outcome(self._reply(job, call, 2**20 + 96 * call.room)))
                failure = outcomes[-1].failure
                if failure and failure.fatal and not (call.patches and failure.cause == "timeout"):
                    if failure.cause == "memory":
                        self.close()
                    break
        except Ended as ended:
            outcomes.append(Outcome(failure=self._failure(ended)))
        return outcomes

    def _reply(self, job: Guest, call: Call, most_bytes: int) -> Any:
        """The reply to a call, after any number of questions for its function handles."""
        given = {str(id(each.value)): each.value for each in call.settings if isinstance(each.value, Callback)}
        while "callback" in (reply := json.loads(job.receive(most_bytes))):
            from pyport.running.callbacks import Callbacks

            self._callbacks = self._callbacks or Callbacks(self.sandbox)
            job.send(self._callbacks.answer(given[reply["callback"]], reply["arguments"], bool(call.patches)))
            job.allow(call.seconds)  # the time that Octave took is not the hand-in's
        return reply

    def _run(self, file: str, order: dict[str, Any], read: Callable[[Any], T], extra_seconds: float = 0) -> T | Failure:
        """Run a program from the top. If a statement ends the process, run it again without that statement."""
        patient = file in self._patient
        seconds = self.limits.seconds if patient else self.limits.short_seconds
        order |= {
            "program": self._program(file).description,
            "seconds": seconds,
            "seconds in all": 2 * seconds + extra_seconds,
            "passes": 10**15 if patient else PASSES,
            "skipped": self._skipped,
        }
        while True:
            statement = None
            try:
                job = self._started(file)
                job.send(json.dumps(order).encode())
                for _ in range(_MOST_STATEMENTS):
                    with untrusted():
                        reply = json.loads(job.receive(_MOST_REPORT_BYTES))
                        if "at" not in reply:
                            return read(reply)
                        *statement, is_import = map(int, reply["at"][:4])
                        if self._on_statement:
                            self._on_statement(statement[:2])
                    job.allow(max(seconds + extra_seconds, _IMPORT_SECONDS * is_import))
                raise Ended("output")
            except Ended as ended:
                failure = self._failure(ended)
                if statement is None or len(self._skipped) >= _MOST_RESTARTS:
                    return failure
                self._skipped.append(statement)

    def _program(self, file: str) -> python_program.Program:
        if file not in self._programs:
            self._programs[file] = python_program.describe(self.code, file, self.reader.units)
        return self._programs[file]

    def _started(self, file: str) -> Guest:
        """The process, holding all that a program needs."""
        program = self._program(file)
        job = self._job = self._job or self.sandbox.start(program.libraries)
        job.allow(_IMPORT_SECONDS)
        if file not in self._loaded:
            self._loaded.add(file)
            sources = {name: self._source(name) for name in self.code.programs[file]}
            data = {name: _in_pieces(job, self.code.data[name]) for name in program.data}
            job.send(
                json.dumps({"do": "load", "sources": sources, "data": data, "main data": self.code.main_data}).encode()
            )
        return job

    def _source(self, file: str) -> dict[str, Any]:
        module = self.code.modules[file]
        pieces = [[self.reader.units.index(unit), piece.line, piece.text] for unit, piece in module.pieces]
        return {"imports": module.imports, "pieces": pieces}

    def _batch(self, job: Guest, calls: Sequence[Call], trace: object = None) -> bytes:
        values: dict[str, Any] = {}

        def source(value: Any) -> int | str | None:
            if value is None or isinstance(value, Scene):
                return None if value is None else value.number
            if id(value) not in self._sent:
                self._sent[id(value)] = value
                values[str(id(value))] = "callback" if isinstance(value, Callback) else _packed(job, value)
            return str(id(value))

        described = [
            {
                "program": call.scene.program,
                "scene": call.scene.number,
                "order": [each.name for each in call.scene.definition.parameters if not each.keyword_only],
                "settings": [(each.spot, source(each.value), each.holder) for each in call.settings],
                "seconds": call.seconds,
                "room": call.room,
                "patches": [[*self.reader.key_of(patch.place), patch.text] for patch in call.patches],
            }
            for call in calls
        ]
        return json.dumps({"do": "call", "values": values, "calls": described, "trace": trace}).encode()

    def _failure(self, ended: Ended) -> Failure:
        self._forget()
        return failure_of(self.sandbox, ended)

    def _forget(self) -> None:
        self._job = None
        for known in (self._loaded, self._watched, self._sent, self._narrated):
            known.clear()


def _packed(job: Guest, value: Any) -> Any:
    if not (isinstance(value, np.ndarray) and value.nbytes > _PIECE_BYTES):
        return wire.pack(value)
    order = "F" if value.flags.f_contiguous else "C"
    data = _in_pieces(job, value.ravel(order).view(np.uint8).data)  # type: ignore[arg-type]
    return {"dtype": value.dtype.name, "shape": value.shape, "order": order, "data": data}


def _in_pieces(job: Guest, content: bytes | memoryview) -> str | int:
    """As base64. Large content is sent ahead, so that neither side holds it as text, and is known by a number."""
    if len(content) <= _PIECE_BYTES:
        return base64.b64encode(content).decode()
    number = next(_NUMBERS)
    for start in range(0, len(content), _PIECE_BYTES):
        piece = base64.b64encode(content[start : start + _PIECE_BYTES]).decode()
        job.send(json.dumps({"do": "piece", "of": number, "data": piece}).encode())
    return number


def _encoded(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: base64.b64encode(content).decode() for name, content in files.items()}

"""An Octave hand-in, running in one confined process."""

import base64
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pyport.bridge import protocol
from pyport.bridge.statements import Block
from pyport.guest import wire
from pyport.handin.code import Code, Definition
from pyport.handin.octave_facts import declared_globals
from pyport.handin.octave_source import simple_statements, stem_of
from pyport.result import Place
from pyport.running.ending import failure_of
from pyport.running.model import Call, Failure, LoopOutcome, Outcome, Rerun, Scene, Spot, Watched
from pyport.running.octave import process
from pyport.running.octave.calling import call_code, literal, output_count
from pyport.running.octave.failures import failure_from
from pyport.running.octave.instrument import Probes
from pyport.running.octave.program import Outline, Program
from pyport.running.octave.record import Moment, Record, outputs_of, stand_in_of
from pyport.sandbox import limits
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended, Job

PASSES = 300  # fewer than the model's, since a pass costs far more in Octave
_MOST_RESTARTS = 3  # for one program; then the rest of it is left out
_MOST_REPORTED_BYTES = 128 * 2**20  # by one run
_MOST_DATA_FILES = 200
_HELPERS = Path(__file__).with_name("helpers")


@dataclass(eq=False)
class _Run:
    """A program as it was watched. A new process runs it again before any of its scenes is called."""

    program: Program
    patient: bool
    skipped: dict[int, Failure] = field(default_factory=dict)  # the steps that ended a process
    length: int | None = None  # how many steps are run, if not all
    watched: Watched | None = None


class OctaveSession:
    def __init__(self, sandbox: Sandbox, code: Code) -> None:
        self._sandbox, self._code, self._limits = sandbox, code, sandbox.settings.limits
        self._outline = Outline(code)
        self._runs: dict[tuple[str, bool], _Run] = {}
        self._scenes: list[tuple[_Run, str]] = []  # by number, with Octave's key for each
        self._deadline = time.monotonic() + self._limits.seconds * limits.TOTAL_FACTOR * limits.WALL_FACTOR + 30
        # What the present process holds.
        self._job: Job | None = None
        self._scopes: dict[object, protocol.Scope] = {}
        self._performed: dict[_Run, protocol.Scope] = {}
        self._offered: dict[str, str] = {}  # the staged path of each data file

    def close(self) -> None:
        self._forget()
        self._sandbox.finish()

    def watch(self, program: str, patient: bool = False) -> Watched:
        run = self._run(program, patient)
        while run.watched is None:
            record = Record(run.program, run.skipped)
            try:
                if run.program.steps[: run.length]:
                    self._perform(run, record)
                elif run.skipped:
                    record.failures += run.skipped.values()
                run.watched = self._watched(run, record)
            except Ended as ended:
                step = max(record.step, 0)
                failure = replace(self._failure(ended), frames=(run.program.steps[step].place,))
                if step in run.skipped or time.monotonic() > self._deadline:
                    run.length = 0
                elif len(run.skipped) + 1 >= _MOST_RESTARTS:
                    run.length = step + 1
                run.skipped.setdefault(step, failure)
        return run.watched

    def call(self, calls: Sequence[Call]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for call in calls:
            try:
                outcomes.append(self._call(call))
            except Ended as ended:
                outcomes.append(Outcome(failure=self._failure(ended)))
            if (failure := outcomes[-1].failure) and failure.fatal:
                self.close()
                break
        return outcomes

    def rerun(self, rerun: Rerun) -> LoopOutcome:
        run = self._run(rerun.program, False)
        record = Record(run.program, run.skipped, rerun.loop)
        probes = Probes(self._outline.numbers, self._outline.nodes[rerun.loop], {dial.name for dial in rerun.dials})
        dials = ";".join(f"{protocol.quote(d.name)},{_double(d.old)},{_double(d.new)}" for d in rerun.dials)
        aim = f"pyport_aim({rerun.passes}, {int(record.holder() is None)}, reshape({{{dials}}}, [], 3));"
        try:
            self._run_steps(run, record, probes, rerun.seconds, rerun.data, aim)
        except Ended as ended:
            record.fail(self._failure(ended))
        if record.stage == "before":
            return LoopOutcome(spoilt=record.spoiling.current or next(iter(record.failures), None))
        return record.outcome

    def _run(self, program: str, patient: bool) -> _Run:
        if (program, patient) not in self._runs:
            self._runs[program, patient] = _Run(Program(self._outline, program), patient)
        return self._runs[program, patient]

    def _perform(self, run: _Run, record: Record) -> None:
        seconds = self._limits.seconds if run.patient else self._limits.short_seconds
        self._performed[run] = self._run_steps(run, record, Probes(self._outline.numbers), seconds)

    def _run_steps(
        self, run: _Run, record: Record, probes: Probes, seconds: float, data: Mapping[str, bytes] = {}, aim: str = ""
    ) -> protocol.Scope:
        scope = self._stage(run.program.files(probes))
        texts = ["" if k in run.skipped else text for k, text in enumerate(run.program.step_texts(probes))]
        offered = self._offered | {name: str(scope.folder / _file_name(k, name)) for k, name in enumerate(data)}
        code = "".join(_writing(offered[name], content) for name, content in data.items())
        main = protocol.quote(offered.get(self._code.main_data or "", ""))
        begin = f"pyport_begin('{'rerun' if aim else self._name(run)}', {'Inf' if run.patient else PASSES}, "
        code += f"{begin}{literal(tuple(offered))}, {literal(tuple(offered.values()))}, {main}); {aim}"
        code += f"{scope.name}('pyport_script(pyport_args);', {literal(tuple(texts[: run.length]))}); pyport_finish();"

        def take(event: Mapping[str, Any]) -> None:
            record.take(event)
            if event["event"] == "step":
                self._allow(seconds)

        self._request(code, self._limits.seconds, _MOST_REPORTED_BYTES, take)
        return scope

    def _name(self, run: _Run) -> str:
        return f"run{list(self._runs.values()).index(run)}"

    def _watched(self, run: _Run, record: Record) -> Watched:
        program = run.program
        last_made = {definition.name: definition for definition in record.anonymous}
        at_end = Moment("end", record.globals, None, record.spoiling.variables)
        left = {
            definition: record.anonymous.get(definition, at_end)
            for definition in program.definitions
            if last_made.get(definition.name) is definition
            or (isinstance(self._outline.nodes[definition], Block) and not program.is_replaced(definition))
        }

        def scene(definition: Definition, caller: Place | None, moment: Moment) -> Scene:
            self._scenes.append((run, moment.key))
            outer = self._outer_names(program, definition, moment)
            return Scene(
                program.start,
                len(self._scenes) - 1,
                definition,
                (definition.name,) if definition in left else (),
                {spot: seen for spot, seen in moment.values.items() if spot[:1] != ("global",) or spot[1] in outer},
                caller,
                moment.spoilt if caller else None,
                {name: failure for name, failure in moment.spoilt_variables.items() if name in outer},
            )

        scenes = [scene(definition, caller, moment) for (definition, caller), moment in record.calls.items()]
        scenes += [scene(definition, None, moment) for definition, moment in left.items()]
        return Watched(program.start, scenes, list(record.loops.values()), record.failures)

    def _outer_names(self, program: Program, definition: Definition, moment: Moment) -> set[str | int]:
        """The globals that a definition or its helpers declare, and what an anonymous function captured."""
        names: set[str | int] = set()
        if not isinstance(self._outline.nodes[definition], Block):
            names |= {spot[1] for spot in moment.values if spot[0] == "global"} | definition.facts.outer_names
        if any(statement.keyword == "global" for source in program.sources for statement in source.statements):
            for block in self._code.with_helpers(definition, self._code.programs[program.start]):
                assert isinstance(block, Definition)
                names |= declared_globals(simple_statements(self._outline.nodes[block]))
        return names

    def _call(self, call: Call) -> Outcome:
        run, key = self._scenes[call.scene.number]
        if run not in self._performed:
            self._perform(run, Record(run.program, run.skipped))
        node = self._outline.nodes[call.scene.definition]
        code = call_code(call, key, output_count(node), partial(self._handle, run.program))
        events: list[Mapping[str, Any]] = []
        request = f"pyport_switch('{self._name(run)}'); {self._performed[run].run(protocol.guarded(code))}"
        self._request(request, call.seconds, 2**20 + 48 * call.room, events.append)
        with process.untrusted():
            *earlier, last = events
            stand_in = stand_in_of(earlier[0]) if earlier else None
            try:
                value = outputs_of(last.get("reply", last), node if isinstance(node, Block) else None)
            except protocol.OctaveError as error:
                failure = failure_from(error, run.program)
                failure = replace(failure, frames=failure.frames or (call.scene.definition.place,))
                return Outcome(failure=failure, stand_in=stand_in)
            left: dict[Spot, Any] = {("global", name): each for name, each in wire.unpack(last["left"]).items()}
            return Outcome(value, left, stand_in=stand_in)

    def _handle(self, program: Program, scene: Scene) -> str:
        if isinstance(self._outline.nodes[scene.definition], Block):
            return program.handle(scene.definition)
        return f"pyport_scene({protocol.quote(self._scenes[scene.number][1])}).handle"

    def _stage(self, files: Mapping[str, str]) -> protocol.Scope:
        """Octave writes the files itself, since we write nothing into a folder that a running hand-in can change."""
        keeps_state = any("persistent" in text for text in files.values())
        key = object() if keeps_state else frozenset(files.items())
        self._start()
        if key not in self._scopes:
            scope = protocol.Scope.numbered(self._sandbox.scratch, len(self._scopes))
            private = scope.folder / "private"
            code = "".join(f"__mkdir__({protocol.quote(str(folder))});" for folder in (scope.folder, private))
            code += _writing(str(scope.folder / f"{scope.name}.m"), scope.source.encode())
            code += "".join(_writing(str(private / f"{name}.m"), text.encode()) for name, text in files.items())
            self._request(code + scope.opening, self._limits.seconds, 2**20, lambda _: None)
            self._scopes[key] = scope
        return self._scopes[key]

    def _start(self) -> None:
        if self._job is None:
            text = "".join(self._code.texts.values()).lower()
            likeliest = sorted(self._code.data, key=lambda n: (n != self._code.main_data, stem_of(n) not in text))
            names = {name: f"pyport_data/{_file_name(k, name)}" for k, name in enumerate(likeliest[:_MOST_DATA_FILES])}
            files = {path: self._code.data[name] for name, path in names.items()}
            files |= {f"pyport_helpers/{file.name}": file.read_bytes() for file in _HELPERS.glob("*.m")}
            self._job = process.start(self._sandbox, files)
            self._offered = {name: str(self._sandbox.scratch / path) for name, path in names.items()}

    def _request(self, code: str, seconds: float, most_bytes: int, take: Callable[[Mapping[str, Any]], None]) -> None:
        """Run code, and pass on each event that it reports."""
        assert self._job
        self._allow(seconds)
        self._job.send(f"try, {code} catch, pyport_reply('broken'); end; pyport_reply('end');".encode())
        while (reply := process.receive(self._job, most_bytes)) != "end":
            most_bytes -= len(reply) + 100
            with process.untrusted():
                take(json.loads(reply))

    def _allow(self, seconds: float) -> None:
        assert self._job
        if time.monotonic() > self._deadline:
            raise Ended("timeout")
        self._job.allow(seconds)

    def _failure(self, ended: Ended) -> Failure:
        self._forget()
        return failure_of(self._sandbox, ended)

    def _forget(self) -> None:
        self._job = None
        self._scopes.clear()
        self._performed.clear()


def _double(array: Any) -> str:
    return protocol.literal(array.astype(float) if array.dtype.kind in "biu" else array)


def _file_name(number: int, name: str) -> str:
    """An ASCII name with the same suffix, by which some readers choose the format."""
    suffix = name.rpartition(".")[2]
    return f"{number}.{suffix if suffix.isascii() and suffix.isalnum() else 'txt'}"


def _writing(path: str, content: bytes) -> str:
    padded = base64.b64encode(content + bytes(-len(content) % 8)).decode()  # Octave decodes whole doubles
    return f"pyport_write({protocol.quote(path)}, '{padded}', {len(content)});"

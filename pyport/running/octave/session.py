"""An Octave hand-in, running: its programs watched, its functions called, and its loops run again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pyport.bridge import protocol
from pyport.bridge.statements import Block
from pyport.guest import wire
from pyport.handin.code import Code, Definition
from pyport.handin.octave_facts import declared_globals
from pyport.handin.octave_source import simple_statements
from pyport.result import Place
from pyport.running.ending import untrusted
from pyport.running.model import Call, Failure, LoopOutcome, Outcome, Rerun, Scene, Spot, Watched
from pyport.running.octave.calling import call_code, literal, output_count
from pyport.running.octave.failures import failure_from
from pyport.running.octave.instrument import Probes
from pyport.running.octave.patching import file_text
from pyport.running.octave.program import Outline, Program
from pyport.running.octave.record import Moment, Record, outputs_of, stand_in_of
from pyport.running.octave.workplace import Workplace
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended

if TYPE_CHECKING:
    from pyport.tracing.steps import Trace

PASSES = 300  # fewer than the model's, since a pass costs far more in Octave
_MOST_RESTARTS = 3  # for one program; then the rest of it is left out
_MOST_REPORTED_BYTES = 128 * 2**20  # by one run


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
        self._code, self._limits = code, sandbox.settings.limits
        self._outline = Outline(code)
        self._runs: dict[tuple[str, bool], _Run] = {}
        self._scenes: list[tuple[_Run, str]] = []  # by number, with Octave's key for each
        self._octave = Workplace(sandbox, code)
        self._performed: dict[_Run, protocol.Scope] = {}  # in the present process
        self._edit_names: dict[Call, str] = {}
        self._edit_scope: protocol.Scope | None = None

    def close(self) -> None:
        self._performed.clear()
        self._octave.close()

    def seconds(self) -> float:
        return self._octave.job.seconds if self._octave.job else 0

    def _failure(self, ended: Ended) -> Failure:
        self._performed.clear()
        return self._octave.failure(ended)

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
                if step in run.skipped:  # leaving it out did not help
                    run.length = 0
                elif len(run.skipped) + 1 >= _MOST_RESTARTS:
                    run.length = step + 1
                run.skipped.setdefault(step, failure)
        return run.watched

    def call(self, calls: Sequence[Call]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        # A new folder is slow to make, so the edits of a whole batch share one.
        self._edit_names = {call: f"pyport_edit{k}" for k, call in enumerate(calls) if call.patches}
        self._edit_scope = None
        if self._edit_names and self._octave.is_crowded:
            self.close()
        for call in calls:
            try:
                outcomes.append(self._call(call))
            except Ended as ended:
                outcomes.append(Outcome(failure=self._failure(ended)))
            if (failure := outcomes[-1].failure) and failure.fatal:
                self.close()
                break
        return outcomes

    def narrate(self, program: str, on_statement: object, given: object = ()) -> None:
        """Only a Python program is compared with a script as a whole."""

    def rerun(self, rerun: Rerun) -> LoopOutcome:
        run = self._run(rerun.program, (rerun.program, True) in self._runs)
        record = Record(run.program, run.skipped, rerun.loop)
        probes = Probes(self._outline.numbers, self._outline.nodes[rerun.loop], {dial.name for dial in rerun.dials})
        dials = ";".join(f"{protocol.quote(d.name)},{_double(d.old)},{_double(d.new)}" for d in rerun.dials)
        aim = f"pyport_aim({rerun.passes}, {int(record.holder() is None)}, reshape({{{dials}}}, [], 3));"
        try:
            self._run_steps(run, record, probes, rerun.seconds, rerun.data, aim)
        except Ended as ended:
            failure = self._failure(ended)
            if record.stage == "before":
                return LoopOutcome(failure=failure)
            record.fail(failure)
        if record.stage == "before":
            return LoopOutcome(spoilt=record.spoiling.current or next(iter(record.failures), None))
        return record.outcome

    def trace(self, run: Call | Rerun) -> "Trace | None":
        """A script's statements are run by eval, where no breakpoint can be set."""
        from pyport.tracing import octave as tracing
        from pyport.tracing.plan import HAND_IN
        from pyport.tracing.steps import read_trace

        if isinstance(run, Rerun):
            return None
        program = self._scenes[run.scene.number][0].program
        plan = tracing.plan({source.file: source.text for source in program.sources})
        events: list[Mapping[str, Any]] = []
        try:
            code = tracing.traced_call(
                plan, HAND_IN, self._call_code(run), partial(program.staged_name, run.scene.definition)
            )
            self._request(run, code, _MOST_REPORTED_BYTES, events)
            with untrusted():
                return read_trace(plan, wire.unpack(events[-1]["outputs"]))
        except Ended as ended:
            self._failure(ended)
            return None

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
        scope = self._octave.stage(run.program.files(probes))
        texts = ["" if k in run.skipped else text for k, text in enumerate(run.program.step_texts(probes))]
        offered = self._octave.offer(scope, data)
        main = protocol.quote(offered.get(self._code.main_data or "", ""))
        begin = f"pyport_begin('{'rerun' if aim else self._name(run)}', {'Inf' if run.patient else PASSES}, "
        code = f"{begin}{literal(tuple(offered))}, {literal(tuple(offered.values()))}, {main}); {aim}"
        code += f"{scope.name}('pyport_script(pyport_args);', {literal(tuple(texts[: run.length]))}); pyport_finish();"

        def take(event: Mapping[str, Any]) -> None:
            record.take(event)
            if event["event"] == "step":
                self._octave.allow(seconds)

        self._octave.request(code, self._limits.seconds, _MOST_REPORTED_BYTES, take)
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

    def _call_code(self, call: Call) -> str:
        run, key = self._scenes[call.scene.number]
        outputs = output_count(self._outline.nodes[call.scene.definition], run.program.scripts)

        def handle(scene: Scene) -> str:
            is_edited = call.patches and scene is call.scene
            return f"@{self._edit_names[call]}" if is_edited else self._handle(run.program, scene)

        return call_code(call, key, outputs, handle)

    def _request(self, call: Call, code: str, most_bytes: int, events: list[Mapping[str, Any]]) -> None:
        run, _ = self._scenes[call.scene.number]
        if run not in self._performed:
            self._perform(run, Record(run.program, run.skipped))
        if call.patches and self._edit_scope is None:
            edited = {name: file_text(each, self._code, name) for each, name in self._edit_names.items()}
            self._edit_scope = self._octave.stage(run.program.files(Probes(self._outline.numbers)) | edited)
        scope = self._edit_scope if call.patches and self._edit_scope else self._performed[run]
        request = f"pyport_switch('{self._name(run)}'); {scope.run(protocol.guarded(code))}"
        self._octave.request(request, call.seconds, most_bytes, events.append)

    def _call(self, call: Call) -> Outcome:
        run, node = self._scenes[call.scene.number][0], self._outline.nodes[call.scene.definition]
        events: list[Mapping[str, Any]] = []
        self._request(call, self._call_code(call), 2**20 + 48 * call.room, events)
        with untrusted():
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


def _double(array: Any) -> str:
    return protocol.literal(array.astype(float) if array.dtype.kind in "biu" else array)

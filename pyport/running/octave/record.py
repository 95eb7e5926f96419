"""What Octave reports while a program runs, gathered event by event. The events are untrusted."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from pyport.bridge import mfile, protocol
from pyport.bridge.statements import Block as Syntax
from pyport.guest import wire
from pyport.handin.code import Block, Definition, Loop
from pyport.result import Place
from pyport.running.model import Failure, LoopOutcome, LoopSighting, Seen, Spot
from pyport.running.octave.failures import failure_from, places
from pyport.running.octave.program import Program
from pyport.running.octave.spoiling import Spoiling

_MOST_CALLERS = 8
# Where a rerun stands to its target loop. "cut after" means that another loop was left early afterwards.
Stage = Literal["before", "inside", "after", "cut after"]


@dataclass(frozen=True)
class Moment:
    """A call that was seen. Octave keeps its arguments under `key`."""

    key: str
    values: Mapping[Spot, Seen]
    spoilt: Failure | None = None
    spoilt_variables: Mapping[str, Failure] = field(default_factory=dict)


def stand_in_of(event: Mapping[str, Any], frames: Sequence[Place] = ()) -> Failure:
    if event["event"] == "asked":
        return Failure("blocked", "it asks for input, and nobody is there to answer", tuple(frames), "input")
    name = str(wire.unpack(event["name"]))[:200]
    return Failure("guessed", f"{name} is not here, so the exercise's data stood in", tuple(frames), name)


def outputs_of(reply: Mapping[str, Any], function: Syntax | None) -> Any:
    """One output is the value itself, and several are a list."""
    names = mfile.signature_of(function).outputs if function else ()
    outputs = protocol.outputs(json.dumps(reply), names)
    if len(outputs) > 1 or (outputs and len(names) > 1):
        return outputs
    return next(iter(outputs), None)


def _values(packed: Any) -> dict[Spot, Seen]:
    values: dict[Spot, Seen] = {}
    for path, value in packed:
        array = wire.unpack(value)
        if not isinstance(array, np.ndarray):
            raise TypeError("not numbers")
        kind, name, *fields = map(str, path)
        spot: Spot = (kind, name, *fields)
        values[spot] = Seen(array.reshape(()) if array.size == 1 else array)
    return values


class Record:
    def __init__(self, program: Program, skipped: Mapping[int, Failure], target: Loop | None = None) -> None:
        self.program, self.step = program, -1
        self.failures: list[Failure] = []
        self.calls: dict[tuple[Definition, Place], Moment] = {}
        self.anonymous: dict[Definition, Moment] = {}  # each as it was made, with the values that it captured
        self.loops: dict[Loop, LoopSighting] = {}
        self.globals: Mapping[Spot, Seen] = {}  # at the end
        self.spoiling = Spoiling(program)
        self.outcome = LoopOutcome()  # of the target
        self.stage: Stage = "before"
        self._skipped, self._target = skipped, target

    def take(self, event: Mapping[str, Any]) -> None:
        match event["event"]:
            case "step":
                self._begin(int(event["number"]))
            case "failed":
                self._failed(event)
            case "guessed" | "asked":
                self.fail(stand_in_of(event, self._frames(event)[-6:]))
            case "called":
                self._called(event)
            case "made":
                self.anonymous[self._block(event, Definition)] = self._moment(event)
            case "loop":
                loop = self._block(event, Loop)
                self.loops[loop] = LoopSighting(loop, 0, self._inside(loop, self._frames(event)))
            case "left":
                loop = self._block(event, Loop)
                self.loops[loop] = replace(self.loops[loop], passes=int(event["passes"]))
            case "cut":
                self._cut(self._block(event, Loop))
            case "globals":
                self.globals = _values(event["values"])
            case "before":
                self.stage, self.outcome = "inside", LoopOutcome(_values(event["values"]), spoilt=self.spoiling.current)
            case "after":
                self.stage = "after"
                self.outcome = replace(self.outcome, after=_values(event["values"]), passes=int(event["passes"]))
            case "returned":
                if self.stage == "after":
                    self.outcome = replace(self.outcome, returned=outputs_of(event, self.holder()))
            case _:
                raise ValueError("not an event")

    def holder(self) -> Syntax | None:
        """The function that holds the target."""
        assert self._target
        loop = self.program.outline.nodes[self._target]
        functions = self.program.outline.sources[self._target.place.file or ""].functions
        return next((function for function in functions if function.start < loop.start < function.end), None)

    def fail(self, failure: Failure) -> None:
        self.failures.append(failure)
        self.spoiling.add(failure)
        if self.stage == "inside" and (failure.cause == "guessed" or failure.name == "input"):
            self.outcome = replace(self.outcome, spoilt=self.outcome.spoilt or failure)
        elif self.stage == "inside":
            self.outcome = replace(self.outcome, failure=self.outcome.failure or failure)

    def _begin(self, step: int) -> None:
        if step != self.step + 1:
            raise ValueError("out of order")
        self.spoiling.begin(self.program.steps[step])
        self.step = step
        if step in self._skipped:
            self.fail(self._skipped[step])

    def _failed(self, event: Mapping[str, Any]) -> None:
        try:
            protocol.outputs(json.dumps(event["reply"]))
        except protocol.OctaveError as error:
            self.fail(failure_from(error, self.program, [self._site(event)]))

    def _block(self, event: Mapping[str, Any], kind: type[Any]) -> Any:
        block = self.program.outline.blocks[event["number"]]
        if not isinstance(block, kind):
            raise TypeError("another kind of block")
        return block

    def _frames(self, event: Mapping[str, Any]) -> list[Place]:
        stack = [(f"private/{name}", int(line)) for name, line in event["stack"]]
        return [self._site(event), *places(self.program, stack)]

    def _site(self, event: Mapping[str, Any]) -> Place:
        """A statement that cannot be parsed has not run, and so has not said where it is."""
        return self.program.site(int(event["site"])) if event["site"] else self.program.steps[self.step].place

    def _moment(self, event: Mapping[str, Any]) -> Moment:
        spoiling = self.spoiling
        return Moment(str(event["key"]), _values(event["values"]), spoiling.current, dict(spoiling.variables))

    def _called(self, event: Mapping[str, Any]) -> None:
        definition: Definition = self._block(event, Definition)
        frames = self._frames(event)
        is_anonymous = not isinstance(self.program.outline.nodes[definition], Syntax)
        caller = frames[-1 if is_anonymous else -2]
        if sum(other is definition for other, _ in self.calls) < _MOST_CALLERS:
            self.calls.setdefault((definition, caller), self._moment(event))

    def _inside(self, loop: Loop, frames: Sequence[Place]) -> tuple[Block, ...]:
        outline = self.program.outline
        if isinstance(node := self.program.steps[self.step].node, Syntax) and node.keyword == "function":
            frames = frames[1:]  # our own call of a driver
        inside: list[Block] = []
        for frame in frames[:-1]:
            inside += [block for block in outline.blocks if block.holds(frame)]
        own = outline.nodes[loop]
        same_file = (block for block in outline.blocks if block.place.file == loop.place.file)
        inside += [block for block in same_file if outline.nodes[block].start < own.start < outline.nodes[block].end]
        return tuple(inside)

    def _cut(self, loop: Loop) -> None:
        if loop is self._target and self.stage == "inside":
            self.outcome = replace(self.outcome, cut=True)
        elif self.stage == "after":
            self.stage = "cut after"
        else:
            self.spoiling.add(Failure("cut", "a long loop was left early", (loop.place,)))

"""A log as steps: each value that a line produced, with the steps that it was computed from."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pyport.tracing.log import Log
from pyport.tracing.plan import Line, Look, Plan

Role = Literal[
    "given",  # an argument of the traced call, or a value from outside it that no line is known to set
    "part",  # of an expression
    "set",  # also an argument that is computed in a call
    "changed",  # in place, by a line that sets another name
    "returned",
    "counter",
    "test",  # the visit to an if or a loop; a loop's `count` is its number of passes
]
Site = tuple[Line, str, Role]


@dataclass(eq=False, slots=True)
class Step:
    time: int
    line: Line
    role: Role
    name: str
    span: slice  # of the trace's numbers
    shape: tuple[int, ...]
    passes: tuple[int, ...]  # of the loops that are under way, in its callers too, outermost first
    inputs: list["Step"]
    governor: "Step | None" = None
    earlier: "Step | None" = None  # the value that its variable had before
    parts: list["Step"] = field(default_factory=list)
    late: bool = False  # it was computed, in part, where the tracer was not looking
    count: int = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def site(self) -> Site:
        return self.line, self.name, self.role


@dataclass(eq=False)
class Trace:
    plan: Plan
    numbers: NDArray[Any]
    steps: list[Step]
    results: dict[int, Step]  # the numbers that the traced call returned, by their position
    visits: dict[Line, Step]  # the last visit to each line that was reached, with its inputs; the latest comes last
    whole: bool  # False if the bounds were reached
    _runs: dict[object, list[Step]] = field(default_factory=dict)

    def value(self, step: Step) -> NDArray[Any] | None:
        """None for an array that is kept as sums."""
        flat = self.numbers[step.span]
        return flat.reshape(step.shape) if flat.size == step.size else None

    def run_of(self, step: Step, depth: int) -> list[Step]:
        """The steps of its site in every pass of its loops, but for the outermost `depth` of them."""
        key = step.site, step.passes[:depth]
        if key not in self._runs:
            self._runs[key] = [each for each in self.sites[step.site] if each.passes[:depth] == key[1]]
        return self._runs[key]

    def gathered(self, step: Step, other: Step) -> NDArray[Any]:
        """Its numbers; or those of all its passes, if it makes pass by pass what the other makes at once."""
        for depth in reversed(range(len(step.passes))) if step.size < other.size else ():
            run = self.run_of(step, depth)
            if sum(each.size for each in run) == other.size and not (step.earlier in step.inputs or step.line.in_part):
                return np.concatenate([self.numbers[each.span] for each in run])
        return self.numbers[step.span]

    @cached_property
    def sites(self) -> dict[Site, list[Step]]:
        """The steps of each variable or expression on each line, in order."""
        found: dict[Site, list[Step]] = {}
        for step in self.steps:
            found.setdefault(step.site, []).append(step)
        return found


@dataclass
class _Call:
    depth: int
    function: int
    caller: "_Call | None"
    variables: dict[str, Step]
    tests: dict[int, Step] = field(default_factory=dict)  # the latest visit to each if and loop
    position: int = -1
    visit: Step | None = None
    outer_passes: tuple[int, ...] = ()


def read_trace(plan: Plan, arrays: Any) -> Trace:
    """From a tracer's reply, as Log.read takes it."""
    return trace_of(plan, Log.read(arrays, plan))


def trace_of(plan: Plan, log: Log) -> Trace:
    builder, start = _Builder(plan), 0
    for position, depth, slot, count, *axes in log.entries.tolist():
        if slot:
            shape = tuple(axis for axis in axes if axis >= 0)
            builder.value(position, depth, slot, slice(start, start + count), shape)
        else:
            builder.reach(position, depth, losing_sight=bool(count))
        start += count
    return Trace(plan, log.numbers, builder.steps, builder.results, builder.visits, builder.whole)


def _holder(name: str) -> str:
    return re.split(r"[.[]", name)[0]


class _Builder:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.steps: list[Step] = []
        self.results: dict[int, Step] = {}
        self.visits: dict[Line, Step] = {}
        self.whole = True
        self.unseen: set[int] = set()  # the loops that the tracer has stopped looking into
        self.calls: list[_Call] = []
        self.shared: dict[str, Step] = {}  # globals, and the attributes of self
        self.top_level = {name: line for line in plan if line.function < 0 and not line.is_loop for name in line.sets}

    def _call_at(self, depth: int) -> _Call | None:
        while self.calls and self.calls[-1].depth > depth:
            ended = self.calls.pop()
            if ended.caller and ended.caller.visit:  # what a helper did to its arguments reaches its caller
                ended.caller.visit.inputs += [
                    step for step in ended.variables.values() if step.earlier and step.line.function == ended.function
                    if any(look.text == step.name for look in self.plan[ended.function].before)
                ]  # fmt: skip
        return self.calls[-1] if self.calls and self.calls[-1].depth == depth else None

    def reach(self, position: int, depth: int, losing_sight: bool) -> None:
        line = self.plan[position]
        begins = line.kind in ("function", "lambda") and not losing_sight
        call = self._call_at(depth - begins)
        if losing_sight:
            self.whole = False
            region = position if line.kind == "while" else line.loop
            self.unseen.add(region)
            if call and region in call.tests:
                call.tests[region].late = True
            return
        if begins or call is None:
            caller = self.calls[-1] if self.calls else None
            passes = caller.visit.passes if caller and caller.visit else ()
            call = _Call(depth, line.function, caller, {} if begins else self.shared, outer_passes=passes)
            self.calls.append(call)
        if line.kind == "pass" and line.loop in call.tests:
            call.tests[line.loop].count += 1
        passes = call.outer_passes + tuple(call.tests[k].count for k in self._loops(line)[::-1] if k in call.tests)
        governor = call.tests.get(line.governor) or (call.caller and call.caller.visit and call.caller.visit.governor)
        inputs = self._known(call, line.reads)
        visit = Step(len(self.steps), line, "test", "", slice(0, 0), (0,), passes, inputs, governor or None)
        if line.kind == "pass":
            call.tests[position] = call.tests.get(line.loop, visit)
        elif line.kind == "while" and position < call.position <= line.last and position in call.tests:
            call.tests[position].inputs += inputs[: 40 - len(call.tests[position].inputs)]
        elif line.kind == "if" or line.is_loop:
            call.tests[position], visit.late = visit, position in self.unseen
            self.steps.append(visit)
        call.position, call.visit = position, visit
        if line.kind not in ("function", "pass"):
            self.visits.pop(line, None)
            self.visits[line] = visit

    def _loops(self, line: Line) -> list[int]:
        """Those around a line, innermost first."""
        return [line.loop, *self._loops(self.plan[line.loop])] if line.loop >= 0 else []

    def _known(self, call: _Call, names: list[str] | tuple[str, ...]) -> list[Step]:
        found = [step for name in names if (step := call.variables.get(name) or self.shared.get(name))]
        if len(found) < len(names):  # a struct, or a dictionary, stands for all that is in it
            entries = ((_holder(name), step) for name, step in call.variables.items() if not name.isidentifier())
            found += [step for holder, step in entries if holder in names]
        return found

    def value(self, position: int, depth: int, slot: int, span: slice, shape: tuple[int, ...]) -> None:
        call, line = self._call_at(depth), self.plan[position]
        if call is None or call.visit is None:
            return
        visit = call.visit
        step = Step(len(self.steps), line, "set", "", span, shape, visit.passes, [], visit.governor)
        looks = line.before if slot > 0 else line.returns or [Look(name) for name in (*line.sets, *line.watched)]
        if abs(slot) > len(looks):
            return
        look = looks[abs(slot) - 1]
        step.name = look.text
        if slot > 0 and line.kind in ("function", "lambda"):
            self._parameter(call, step, slot - 1)
        elif slot > 0 and line.kind == "pass":
            step.role, step.inputs = "counter", [*visit.governor.inputs] if visit.governor else []
            call.variables[step.name] = step
        elif line.returns if slot < 0 else line.kind == "return" and look.is_output:
            self._returned(call, visit, step, look, abs(slot) - 1)
        elif slot > 0 and look.reads == (look.text,):
            if not self._from_outside(call, visit, step):
                return
        elif slot > 0:
            step.role, step.inputs = "part", self._known(call, look.reads)
            visit.parts.append(step)
        elif not self._assignment(call, visit, step, position, watched=-slot > len(line.sets)):
            return
        self.steps.append(step)

    def _parameter(self, call: _Call, step: Step, position: int) -> None:
        call.variables[step.name] = step
        if not (call.caller and call.caller.visit):
            step.role = "given"
            return
        function, calling = step.line, call.caller.visit
        noted = calling.line.arguments
        sole = next(iter(noted.values())) if len(noted) == 1 else []  # it may be called under another name
        arguments = noted.get(function.calls[0], sole) if function.calls else []
        position -= function.before[0].text == "self"
        names = arguments[position] if 0 <= position < len(arguments) else [*calling.line.reads, *calling.line.calls]
        results = (each for each in reversed(calling.inputs) if each.role == "returned")
        nested = islice(results, sum(name in calling.line.arguments for name in names))
        step.line, step.inputs = calling.line, [*self._known(call.caller, names), *nested]

    def _inputs(self, visit: Step) -> list[Step]:
        """What a line only passes to a function reaches it through that function's result."""
        if not (visit.line.only_passed and any(each.role == "returned" for each in visit.inputs)):
            return [*visit.inputs]
        passed = visit.line.only_passed
        return [each for each in visit.inputs if each.role == "returned" or each.name not in passed]

    def _returned(self, call: _Call, visit: Step, step: Step, look: Look, position: int) -> None:
        step.role, step.parts = "returned", visit.parts
        if look.is_output:
            step.inputs = self._known(call, look.reads)
        else:
            step.inputs = [
                each
                for each in self._inputs(visit)
                if each.role == "returned" or _holder(each.name) in look.reads or each.name in look.reads
            ]
        if call.caller and call.caller.visit:
            call.caller.visit.inputs.append(step)
        else:
            self.results[position] = step

    def _from_outside(self, call: _Call, visit: Step, step: Step) -> bool:
        """A global is first seen where it is read, and belongs to the line that sets it."""
        if self._known(call, [step.name]):
            return False
        if step.name in self.top_level:
            step.line, step.passes, step.governor = self.top_level[step.name], (), None
        else:
            step.role = "given"
        self.shared[step.name] = step
        visit.inputs.append(step)
        return True

    def _assignment(self, call: _Call, visit: Step, step: Step, position: int, watched: bool) -> bool:
        variables = self.shared if step.name.startswith("self.") else call.variables
        step.earlier = variables.get(step.name)
        step.role, step.parts, step.inputs = "changed" if watched else "set", visit.parts, self._inputs(visit)
        results = [each for each in step.inputs if each.role == "returned"]
        if not watched and len(results) == len(step.line.sets) > 1 and len({each.line for each in results}) == 1:
            own = results[step.line.sets.index(step.name)]  # each of a helper's results goes to one variable
            step.inputs = [each for each in step.inputs if each is own or each not in results]
        if watched and step.earlier:
            step.inputs.append(step.earlier)
        if position in self.unseen:  # it belongs to the line within the loop that sets it
            within = self.plan[position + 1 : step.line.last + 1]
            step.line = next((line for line in reversed(within) if step.name in line.sets), step.line)
            step.inputs = [*self._known(call, step.line.reads), *filter(None, [step.earlier])]
            step.parts, step.late, step.passes = [], True, call.tests.get(position, visit).passes
        elif step.line.is_loop and step.line.last > position + 1:
            return False
        if step.line.function < 0 and step.line.loop < 0 and not step.inputs:
            step.role = "given"  # a script's data and settings are its author's choice
        variables[step.name] = step
        return True

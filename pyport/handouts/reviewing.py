"""How good an exercise's cases are: what they never run, and which small edits of the original they let pass."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from pyport.adapting.bench import Bench
from pyport.adapting.evidence import Evidence
from pyport.adapting.gathering import gather
from pyport.bridge import mfile
from pyport.errors import PyportError
from pyport.exercise import hiding
from pyport.exercise.model import Exercise, Function
from pyport.handin import octave
from pyport.handin.files import HandIn
from pyport.handouts import probing
from pyport.locating import passages
from pyport.locating.edits.proposing import Clues, Draft, propose
from pyport.locating.fresh import Fresh
from pyport.locating.syntax.passage import Passage
from pyport.locating.testers import Patcher
from pyport.preparation import chosen_exercise, with_answers
from pyport.result import Change, Place
from pyport.running.model import Runner
from pyport.running.sandboxed import SandboxRunner
from pyport.sandbox.host import Sandbox, Settings, run_own_code
from pyport.sandbox.limits import Limits
from pyport.tracing.log import never_ran
from pyport.tracing.originals import Originals, smallest_first
from pyport.values.cases import Case, Role

# These kinds of edit show only at a boundary, which no probe may hit, so they are told of without proof.
_AT_A_BOUNDARY = {"comparison", "mod-rem", "rounding"}
_KINDS = _AT_A_BOUNDARY | {
    *("constant", "control-flow", "extra-statement", "extra-term", "first-element", "index-base", "logic", "operator"),
    *("not-accumulated", "population-std", "precedence", "product", "range-end", "sign", "size", "transposed"),
    *("wrong-axis", "wrong-function", "wrong-variable"),
}
_MOST_PROBED_NUMBERS = 50_000
_DEAREST, _MOST_EDITS, _MOST_SECONDS, _BATCH = 3, 150, 10, 12  # for each function
_MOST_OF_A_LINE, _MOST_SHOWN = 2, 20


@dataclass(frozen=True)
class Gap:
    """An edit that every case passes. It is `sure` if other arguments have shown that it changes the results."""

    change: Change
    sure: bool


@dataclass
class Review:
    never_ran: dict[Place, str] = field(default_factory=dict)  # with the text of each line
    tried: int = 0
    gaps: list[Gap] = field(default_factory=list)
    harmless: int = 0  # edits that passed, and changed nothing for other arguments either
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"  {place}: {text}" for place, text in self.never_ran.items()]
        lines.insert(0, "No case runs these lines:" if lines else "No line was found that the cases never run.")
        noticed = self.tried - self.harmless - len(self.gaps)
        lines.append(
            f"Of {self.tried} small edits of the original, the cases notice {noticed}, {self.harmless} seem to change "
            f"nothing, and {len(self.gaps)} go unnoticed{':' if self.gaps else '.'}"
        )
        shown: list[Gap] = []
        for gap in self.gaps:
            if sum(each.change.place == gap.change.place for each in shown) < _MOST_OF_A_LINE:
                shown.append(gap)
        for gap in shown[:_MOST_SHOWN]:
            lines.append(f"  {gap.change.place}" + (":" if gap.sure else " (which may change nothing):"))
            lines += [f"    - {line.strip()}" for line in gap.change.old]
            lines += [f"    + {line.strip()}" for line in gap.change.new]
        if rest := len(self.gaps) - len(shown[:_MOST_SHOWN]):
            lines.append(f"  and {rest} more.")
        if self.gaps or self.never_ran:
            lines.append("A hand-in with such a mistake would get full marks. Add a case for each one that matters.")
        return "\n".join([*lines, *self.notes])


def review(
    exercise: str | os.PathLike[str] | None = None, *, trust: bool = False, timeout: float = Limits.seconds
) -> Review:
    """For the cases that decide a score, hidden ones included. It needs Octave."""

    def review_in(sandbox: Sandbox) -> Review:
        whole = hiding.revealed(with_answers(chosen_exercise(exercise), sandbox))
        scored = (function for function in whole.functions if function.scored)
        functions = tuple(map(_with_deciding_cases, scored))
        whole, runner, found = replace(whole, functions=functions), SandboxRunner(sandbox), Review()
        sources = mfile.needed(whole.sources, [function.name for function in functions])
        if not sources:
            raise PyportError(f"{exercise} has no .m files to review.")
        _cover(whole, sources, runner, found)
        _edit(whole, sources, runner, found)
        found.notes += [note for function in functions for note in probing.fixed_numbers(function)]
        return found

    return run_own_code(Settings(trust=trust, limits=Limits(timeout)), review_in)


def _with_deciding_cases(function: Function) -> Function:
    """Those that pyport has made by varying the given ones decide too."""
    varied = [each.case for each in function.varied if not each.doubt]
    return replace(function, cases=(*function.cases_for(Role.SHORT, Role.FULL), *varied), varied=())


def _cover(exercise: Exercise, sources: dict[str, str], runner: Runner, found: Review) -> None:
    originals, logs = Originals(exercise), {}
    with contextlib.suppress(PyportError):
        logs = originals.logs(runner.replies)
    if lost := sum(len(function.cases) for function in exercise.functions) - len(logs):
        found.notes.append(f"{lost} of the cases could not be traced, so the lines that they run are not known.")
    for place in never_ran(originals.plan, list(logs.values())) if logs else ():
        if source := sources.get((place.file or "").removesuffix(".m")):
            found.never_ran[place] = source.split("\n")[(place.line or 1) - 1].strip()


def _edit(exercise: Exercise, sources: dict[str, str], runner: Runner, found: Review) -> None:
    """The original is judged as a hand-in, and then edited as a faulty one would be."""
    files = {f"{name}.m": source.encode() for name, source in sources.items()}
    code = octave.read(HandIn("", code=files), exercise.data)
    others = {function: _other_cases(exercise, function, runner) for function in exercise.functions}
    passed: dict[Change, list[tuple[Draft, bool]]] = {}  # with whether other arguments tell it from the original
    noticed: set[Change] = set()  # perhaps by the cases of another function with the same helper
    with contextlib.closing(runner.open(code)) as session:
        bench = Bench(exercise, code, session, runner.limits, b"")
        judged = [each for candidates in gather(bench, False).candidates.values() for each in candidates.main]
        for function in exercise.functions:
            ready = _tester(bench, runner, function, judged, others[function])
            if ready is None:
                found.notes.append(f"No edits of {function.name} were tried: it is slow, or its results vary.")
                continue
            tester, written = ready
            for draft, passes in _tried(tester, _drafts(written, function, found.never_ran), found):
                change = draft.changed[0].changes()[0]
                if passes:
                    passed.setdefault(change, []).append((draft, not tester.proves(draft)))
                else:
                    noticed.add(change)
    found.tried = len(noticed | passed.keys())
    for change in sorted(passed.keys() - noticed, key=lambda c: (c.place.file, c.place.line, len(str(c.new)), c.new)):
        is_sure = any(differs for _, differs in passed[change])
        if is_sure or any(edit.kind.code in _AT_A_BOUNDARY for edit in passed[change][0][0].edits):
            found.gaps.append(Gap(change, is_sure))
        else:
            found.harmless += 1


def _other_cases(exercise: Exercise, function: Function, runner: Runner) -> list[Case]:
    fresh = Fresh(exercise, function)
    for case in smallest_first(function.cases)[:2]:
        if sum(np.size(each) for each in case.arguments if isinstance(each, np.ndarray)) <= _MOST_PROBED_NUMBERS:
            fresh.varied += [(case, arguments) for arguments in probing.probes(case.arguments)]
    try:
        return fresh.cases(runner.replies(exercise.sources, exercise.data, fresh.code))
    except PyportError:  # the original is not made for these, and never ended
        return []


def _tester(
    bench: Bench, runner: Runner, function: Function, judged: Sequence[Evidence], others: list[Case]
) -> tuple[Patcher, Draft] | None:
    """With the function as it is written. None if even that does not pass in the time that an edit has."""
    evidence = next((each for each in judged if each.function is function and each.is_right), None)
    if evidence is None or evidence.trial is None:
        return None
    tester = Patcher(bench, runner, evidence.trial, range(len(function.outputs)))
    written = Draft(tuple(_own_passages(bench, evidence, judged)))
    if not (written.passages and tester.try_drafts([written], 0)[0].agrees):
        return None
    tester.fresh = others
    if not tester.proves(written):
        tester.fresh = []
    return tester, written


def _own_passages(bench: Bench, evidence: Evidence, judged: Sequence[Evidence]) -> list[Passage]:
    """Without the helpers that have cases of their own."""
    others = {each.block.place for each in judged if each is not evidence}
    return [each for each in passages.of_function(bench.code, evidence) if each.place not in others]


def _tried(tester: Patcher, drafts: Iterator[Draft], found: Review) -> Iterator[tuple[Draft, bool]]:
    """Each draft, and whether every case passes it."""
    waiting = list(islice(drafts, _MOST_EDITS))
    while waiting and tester.seconds < _MOST_SECONDS:
        standings = tester.try_drafts(waiting[:_BATCH], 0)
        yield from ((draft, standing.agrees) for draft, standing in zip(waiting, standings, strict=False))
        del waiting[: len(standings)]
    if waiting:
        found.notes.append(f"Time ran out before {len(waiting)} more edits of {tester.trial.function.name}.")


def _drafts(written: Draft, function: Function, unreached: dict[Place, str]) -> Iterator[Draft]:
    clues = Clues((), doubt=lambda place: None if place in unreached else 0, codes=_KINDS)
    single = (written.with_edit(edit) for edit in propose(written, clues, _DEAREST) if not edit.parts)
    for draft in (*probing.shortcuts(written, function), *single):
        changes = [change for passage in draft.changed for change in passage.changes()]
        if len(changes) == 1 and changes[0].place not in unreached:
            yield draft

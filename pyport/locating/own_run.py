"""A right function that its own program calls wrongly: the lines that make its arguments, and edits of them."""

from collections.abc import Sequence
from dataclasses import replace

from pyport.adapting.adapter import CallAdapter, spot_name
from pyport.adapting.bench import Bench
from pyport.adapting.evidence import Evidence
from pyport.adapting.gathering import gather
from pyport.adapting.trial import Trial
from pyport.handin.code import Code
from pyport.locating import passages
from pyport.locating.edits.proposing import Draft
from pyport.locating.standing import Standing
from pyport.locating.suspicion import Suspicion
from pyport.locating.syntax.passage import Passage
from pyport.locating.syntax.tree import Node
from pyport.locating.testers import Timed
from pyport.result import Place
from pyport.running.model import Runner

REMEDIES = ("broadcast", "truncated", "operand-order", "transposed", "wrong-variable")
_LIKELY, _POSSIBLE = 1.0, 0.1


def suspects(code: Code, trial: Trial) -> tuple[list[Passage], Suspicion]:
    """The call, and the lines that last set its arrays. Those that are not held as in Octave are likeliest."""
    adapter = trial.adapter
    assert isinstance(adapter, CallAdapter)
    call = adapter.scene.caller or adapter.block.place
    holders = [each for each in code.definitions if each.holds(call)]
    own = [*passages.top_level(code, [call.file or ""]), *passages.of_blocks(code, holders)]
    parameters = [each.name for each in adapter.block.parameters][bool(adapter.block.owner) :]
    passed = {
        node.label if node.form == "keyword" else parameter: node.names()
        for parameter, node in zip(parameters, _arguments(own, adapter.block.name, call), strict=False)
    }
    chances = {call: _POSSIBLE}
    for slot in adapter.slots:
        array, name = adapter.scene.values[slot.spot].array, spot_name(slot.spot)
        if array.ndim and slot.portion.covers:
            setting = passages.assignments(own, passed.get(name, {name}))
            before = [place for place in setting if (place.cell or 0, place.line) < (call.cell or 0, call.line)]
            is_odd = array.ndim == 1 or array.dtype.kind in "iu" or slot.shape == "turned"
            place = before[-1] if before else call
            chances[place] = max(chances.get(place, 0), _LIKELY if is_odd else _POSSIBLE)
    return own, Suspicion(dict(sorted(chances.items(), key=lambda pair: -pair[1])))


def _arguments(own: Sequence[Passage], name: str, call: Place) -> Sequence[Node]:
    calls = ((passage, node) for passage in own for node in passage.by_form["call"] if node.called == name)
    return next((node.children[1:] for passage, node in calls if passage.place_at(node.start) == call), ())


class Rejudger(Timed):
    """It judges the function again, from the edited program. The judge's cases follow from the text, so are fresh."""

    def __init__(self, bench: Bench, runner: Runner, evidence: Evidence) -> None:
        super().__init__(bench, runner)
        self.evidence = evidence

    def try_drafts(self, drafts: Sequence[Draft], known: int) -> list[Standing]:
        return [Standing(agrees=bool(drafts[0].changed) and self._is_right(drafts[0]))]

    def proves(self, draft: Draft) -> bool:
        """Not if the program passes unedited too, when it is judged apart from the hand-in's others."""
        return not self._is_right(Draft(()))

    def _is_right(self, draft: Draft) -> bool:
        bench, evidence = self.bench, self.evidence
        assert evidence.trial
        assert evidence.right_otherwise
        program = evidence.trial.adapter.program
        code = replace(passages.edited(bench.code, draft.changed), programs={program: bench.code.programs[program]})
        functions = bench.exercise.functions
        exercise = replace(bench.exercise, functions=functions[: functions.index(evidence.function) + 1])
        seed = bench.seed + "".join(draft.texts).encode(errors="replace")
        with self.opened(code) as session:
            found = gather(Bench(exercise, code, session, bench.limits, seed), draw=False).candidates[evidence.function]
        # An edit that only spoils the program's own call would leave the function, which was right all along.
        rights = (
            each.trial.right() for each in found.main if each.name == evidence.name and each.own_run and each.trial
        )
        wanted = evidence.right_otherwise.right()
        return any(all(now or not before for now, before in zip(right, wanted, strict=True)) for right in rights)

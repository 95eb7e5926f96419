"""Look for the outputs that a function does not give: behind a flag of its own, or in a second function."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pyport.adapting import conventions, names, ranking, signatures
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.search import Subject
from pyport.adapting.trial import Trial
from pyport.running.model import Scene, Setting
from pyport.values import comparison

_MOST_PARTNERS = 6
_TRUE = np.array(True)


def lacking(trial: Trial) -> list[int]:
    seen = trial.seen()
    return [k for k in range(len(trial.function.outputs)) if seen and all(each[k] is None for _, each in seen)]


def gives_only_right(trial: Trial) -> bool:
    """Whether it gives something, and all that it gives is right."""
    right, absent = trial.right(), lacking(trial)
    return any(right) and all(ok or k in absent for k, ok in enumerate(right))


def completed(subject: Subject, trial: Trial) -> Trial:
    """The trial with whatever gives its missing outputs. A wrong partner counts only if its name marks it."""
    bench = subject.bench
    # A mistake in one output does not make the others missing.
    is_called_well = any(trial.right()) or (subject.by_name and not trial.failure() and ranking.error(trial) < np.inf)
    if not lacking(trial) or not is_called_well or bench.code.language != "python":
        return trial
    for adapter in _with_flags(trial):
        bench.run(flagged := bench.trial(adapter), flagged.cases)
        gives_more = (
            trial.holds_in(flagged) and not flagged.failure() and all(_fits(flagged, k) for k in lacking(trial))
        )
        if gives_more or sum(flagged.right()) > sum(trial.right()):
            return flagged
    for k in lacking(trial):
        assert isinstance(trial.adapter, CallAdapter)
        marked = None
        for scene in _partners(subject, k):
            trials = [
                bench.trial(replace(trial.adapter, partners={**trial.adapter.partners, k: partner}))
                for partner in _ways(subject, trial.adapter, scene)
                if not bench.is_spent(partner)
            ]
            bench.run_together([(each, each.cases) for each in trials])
            trials = [each for each in trials if trial.holds_in(each)]
            if right := next((each for each in trials if each.right()[k]), None):
                marked = right
                break
            if _is_marked(subject, scene, k):
                marked = marked or next((each for each in trials if _fits(each, k)), None)
        trial = marked or trial
    return trial


def _with_flags(trial: Trial) -> Iterator[CallAdapter]:
    """As in `return_grad=False`."""
    adapter = trial.adapter
    assert isinstance(adapter, CallAdapter)
    taken = {slot.spot for slot in adapter.slots}
    for spot in (("argument", each.name) for each in adapter.block.parameters if each.optional):
        if spot not in taken:
            yield replace(adapter, fixed=(*adapter.fixed, Setting(spot, _TRUE, "array")))


def _partners(subject: Subject, k: int) -> list[Scene]:
    wanted, output = len(subject.definition.parameters), subject.function.outputs[k]
    scenes = [each for each in subject.others if not each.definition.owner]
    scenes = [each for each in scenes if 0 <= wanted - sum(not p.optional for p in each.definition.parameters) <= 2]

    def likeness(scene: Scene) -> tuple[bool, bool, float]:
        name, has_as_many = scene.definition.name, len(scene.definition.parameters) == wanted
        return names.plain(output) in names.plain(name), has_as_many, names.likeness(subject.definition.name, name)

    return sorted(scenes, key=likeness, reverse=True)[:_MOST_PARTNERS]


def _is_marked(subject: Subject, scene: Scene, k: int) -> bool:
    """Named after the output, with the same parameters, and no step of a descent."""
    output, definition = names.plain(subject.function.outputs[k]), scene.definition
    is_named = len(output) > 2 and output in names.plain(definition.name) and "descent" not in definition.name.lower()
    return is_named and len(definition.parameters) == len(subject.definition.parameters)


def _fits(trial: Trial, k: int) -> bool:
    seen = trial.seen()
    pairs = [(got[k], case.expected[k]) for case, got in seen]
    return bool(seen) and all(isinstance(b, np.ndarray) and comparison.aligned(a, b) is not None for a, b in pairs)


def _ways(subject: Subject, first: CallAdapter, scene: Scene) -> Iterator[CallAdapter]:
    """It is given the same portions as the first function, in the same forms or in the usual ones."""
    theirs = {slot.portion.argument: slot for slot in first.slots if slot.portion.covers}
    ways = signatures.bindings(subject.function, scene, {}, [])[:2]
    rows = tuple(
        replace(s, as_seen=False, holder="whole")
        for s in first.slots
        if s.spot[0] == "global" and s.portion.cut == "rows"
    )
    if ways and scene.definition.parameters == first.block.parameters:  # in whatever order the first takes them
        own = tuple(replace(s, as_seen=False) for s in first.slots if s.is_parameter)
        # Under Python 2, an integer may do for the first function and not for the second.
        floats = tuple(replace(s, holder="array") if s.holder == "whole" else s for s in own)
        yield from (replace(ways[0], slots=(*slots, *rows)) for slots in dict.fromkeys([own, floats]))
    for way in ways:
        if not way.unreached and all(slot.portion.argument in theirs and slot.portion.covers for slot in way.slots):
            same = tuple(replace(theirs[slot.portion.argument], spot=slot.spot, as_seen=False) for slot in way.slots)
            usual = (
                tuple(replace(slot, portion=like.portion) for slot, like in zip(slots, same, strict=True))
                for slots in conventions.usual(way)
            )
            yield from (replace(way, slots=(*slots, *rows)) for slots in dict.fromkeys([same, *usual]))

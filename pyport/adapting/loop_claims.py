"""Which of the loops that a program ran have a claim to stand for a function."""

from collections.abc import Collection, Iterable

from pyport.adapting import names
from pyport.adapting.bench import Bench
from pyport.adapting.evidence import Evidence
from pyport.adapting.looping import Looper, can_be_a_loop, has_other_columns
from pyport.exercise.model import Function
from pyport.handin.code import Block, Definition
from pyport.running.model import LoopSighting, Watched

_MOST_LOOPS = 8
_MOST_EXAMPLES = 200  # an inner loop with more passes does not go through the data


def best_loops(
    bench: Bench, function: Function, programs: Iterable[Watched], judged: Collection[Block]
) -> list[Evidence]:
    """For each program, its last on the exercise's main data and its last on any other. `judged` code is left out."""
    best: dict[Block, Evidence] = {}
    for watched in (each for each in programs if each.loops and can_be_a_loop(function)):
        found: list[Evidence] = []
        likely = [sighting for sighting in watched.loops if _may_take_steps(bench, function, watched, sighting)]
        for sighting in likely[:_MOST_LOOPS]:
            done = {*judged, *best, *(each.block for each in found if each.is_recognised)}
            if done.isdisjoint([sighting.loop, *sighting.inside]):
                found += filter(None, [Looper(bench, function, watched.program, sighting.loop).examine()])
        for other_columns in (False, True):
            alike = [each for each in found if has_other_columns(each) == other_columns]
            # The last has a claim too, even if it is wrong in no known way.
            best |= {each.block: each for each in [*[e for e in alike if e.is_recognised][-1:], *alike[-1:]]}
    return list(best.values())


def _may_take_steps(bench: Bench, function: Function, watched: Watched, sighting: LoopSighting) -> bool:
    knowledge, loop = function.knowledge, sighting.loop
    callers = [block.name for block in sighting.inside if isinstance(block, Definition)]
    if any(
        names.marked(name, mark) for name in callers for mark in (knowledge.unrelated_names, knowledge.variant_names)
    ):
        return False
    has_failed = any(loop.holds(frame) for failure in watched.failures if failure.text for frame in failure.frames)
    blocks = bench.code.with_helpers(loop, bench.code.programs[watched.program])
    inner = [max(other.passes, other.length) for other in watched.loops if loop in other.inside]
    if max(inner, default=0) > _MOST_EXAMPLES:
        return False  # each of its passes is a whole descent
    return (sighting.passes > 2 or has_failed or bool(inner)) and any(block.facts.computes for block in blocks)

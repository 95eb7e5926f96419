"""What a function's numbers mean, by its text and by runs in which something was changed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyport.examining import properties
from pyport.examining.flow import Flows
from pyport.examining.question import Question
from pyport.exercise import probing
from pyport.exercise.model import Function
from pyport.exercise.probing import Mode
from pyport.values import comparison, restating
from pyport.values.cases import Role
from pyport.values.meaning import Axis, Meaning
from pyport.values.tolerance import Tolerance


def keeps_state(names: set[str]) -> bool:
    return bool(names & {"persistent", "global"})


def meaning_of(function: Function, sources: dict[str, str], never_ran: Any = ()) -> Meaning:
    """What exercise.toml says, with what the text of the original shows, where the values bear it out."""
    stated, flow = function.meaning or Meaning(), Flows(sources, never_ran).of(function.name)
    cases = function.cases_for(Role.SHORT, Role.FULL)

    def are_positions(values: list[Any], least: int) -> bool:
        values = [each for each in values if isinstance(each, np.ndarray) and each.size]
        real = all(properties.is_real(each) and each.dtype.kind != "b" for each in values)
        return real and all(properties.is_whole(each) and each.min() >= least for each in values) and bool(values)

    def is_index(k: int) -> bool:
        values = [case.arguments[k] for case in cases if k < len(case.arguments)]
        return are_positions(values, 1) and (k not in flow.counts or any(np.size(each) > 1 for each in values))

    outputs = {k for k in flow.index_outputs if k < len(function.outputs)}
    return replace(
        stated,
        index_arguments=stated.index_arguments | set(filter(is_index, flow.index_arguments)),
        index_outputs=stated.index_outputs | {k for k in outputs if are_positions([c.expected[k] for c in cases], 0)},
        gets_ones=frozenset(flow.gets_ones),
        handle_outputs=flow.handle_outputs,
        constants=frozenset(flow.constants),
        keeps_state=keeps_state(probing.names_in(sources)),
    )


def shown(meaning: Meaning, given: Sequence[Question], optimises: bool, tolerance: Tolerance) -> Meaning:
    """Add what the changed runs of the given cases show."""
    outputs = range(len(given[0].given.expected))

    def moves(k: int, mode: Mode, within: Tolerance) -> bool:
        runs = ((each.outputs(mode), each.given.expected) for each in given)
        return any(new and not comparison.agrees(new[k], old[k], within) for new, old in runs)

    counts = [each.runs["plain"].decompositions for each in given if "plain" in each.runs]
    diagonal = {k for k in outputs if any(counts) and any(restating.is_diagonal(e.given.expected[k]) for e in given)}
    optimised = {k for k in outputs if moves(k, "moved", Tolerance())}
    if optimises and not any("moved" in each.runs for each in given):  # too large to run again
        optimised = set(outputs)
    return replace(
        meaning,
        diagonal_outputs=meaning.diagonal_outputs | diagonal,
        free_signs={k: axis for k in outputs if (axis := _free_axis(k, given, tolerance))} | meaning.free_signs,
        signs_are_tied=max(counts, default=0) == 1,
        optimised=meaning.optimised | optimised,
        rounding=frozenset(k for k in outputs if any(moves(k, m, Tolerance(1e-3, 0)) for m in ("up", "up all"))),
    )


def _free_axis(k: int, given: Sequence[Question], tolerance: Tolerance) -> Axis | None:
    """An output's signs are free if it changes sign with the vectors, and changes in no other way."""
    found: list[Axis] = []
    for each in given:
        expected, flipped, first = each.given.expected[k], each.outputs("flipped"), each.outputs("first flipped")
        if isinstance(expected, np.ndarray) and expected.dtype.kind in "fc" and expected.any():
            if not (flipped and first and comparison.agrees(flipped[k], -expected, tolerance)):
                return None
            axes: tuple[Axis, ...] = ("whole", "columns", "rows")
            turned = ((axis, first[k] * restating.signs(first[k], expected, axis)) for axis in axes)
            found += [axis for axis, value in turned if comparison.agrees(value, expected, tolerance)][:1]
    # The first vector may be none of those in the output.
    return next((axis for axis in found if axis != "whole"), "whole" if found else None)

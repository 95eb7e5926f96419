"""What a hand-in may take for granted, and arguments that would show it. No hand-in is judged on these."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyport.exercise.model import Function
from pyport.locating.edits.proposing import Draft
from pyport.locating.syntax.passage import Splice

_SIZES = ("size", "length", "numel", "rows", "columns")
_SHUFFLES = 6


def probes(arguments: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """Other sizes, equal rows, other counts, and the same numbers in other places."""
    for side in _sides(arguments):
        for kept in (range(side - 1), [*range(side), side - 1]):
            yield tuple(_resized(each, side, list(kept)) if _is_array(each) else each for each in arguments)
    for k, value in enumerate(arguments):
        if isinstance(value, np.ndarray) and value.size == 1 and value.dtype.kind == "f":
            yield (*arguments[:k], value + 1, *arguments[k + 1 :])
    chance = np.random.default_rng(0)
    for _ in range(_SHUFFLES):
        yield tuple(chance.permutation(a.ravel()).reshape(a.shape) if _is_array(a) else a for a in arguments)


def shortcuts(written: Draft, function: Function) -> Iterator[Draft]:
    """What a student does and no repair would: a size written as a number, and a distance that is not squared."""
    for k, passage in enumerate(written.passages):
        for node in passage.nodes:
            texts = list(map(str, _sides(function.cases[0].arguments))) if node.called in _SIZES else []
            if node.form == "binary" and node.label in ("^", ".^") and node[1].number == 2:
                texts = [f"abs({node[0].text})"]
            for text in texts:
                edited = passage.spliced([Splice(node.start, node.end, text)])
                yield Draft((*written.passages[:k], edited, *written.passages[k + 1 :]))


def fixed_numbers(function: Function) -> Iterator[str]:
    for k, name in enumerate(function.parameters):
        given = [case.arguments[k] for case in function.cases if k < len(case.arguments)]
        numbers = {each.item() if isinstance(each, np.ndarray) and each.size == 1 else None for each in given}
        if len(numbers) == 1 and None not in numbers:
            yield f"{function.name}'s {name} is {numbers.pop():g} in every case, so a hand-in could ignore it."


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.size > 1


def _sides(arguments: tuple[Any, ...]) -> list[int]:
    return sorted({side for each in arguments if _is_array(each) for side in each.shape} - {1})


def _resized(array: Any, side: int, kept: list[int]) -> Any:
    return array[np.ix_(*(kept if length == side else range(length) for length in array.shape))]

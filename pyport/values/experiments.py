"""Change a port's arguments in the way that would undo a mistake, and see whether Octave's answer appears."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, permutations, product
from typing import Any

import numpy as np

from pyport.values.cases import Agrees, Case
from pyport.values.comparison import numeric

Array = Any
# Calls the port again with other arguments; None if that fails.
Rerun = Callable[[Case, tuple[Any, ...]], Sequence[Any] | None]
# Gives the port's output when the arguments at some positions are replaced.
Output = Callable[[dict[int, Array]], Array | None]
_MOST_SLICES, _MOST_SHAPES, _MOST_BLOCKS = 64, 24, 16


def causes(cases: list[Case], k: int, agrees: Agrees, rerun: Rerun) -> list[tuple[str, str]]:
    """The codes and details of the mistakes that explain output k in all these cases."""

    def undone(change: Callable[[Output, Case], Iterator[Array | None]], test: Agrees = agrees) -> bool:
        def mends(case: Case) -> bool:
            def output(replaced: dict[int, Array]) -> Array | None:
                outputs = rerun(case, tuple(replaced.get(at, value) for at, value in enumerate(case.arguments)))
                return None if outputs is None else numeric(outputs[k])

            return any(result is not None and test(result, case.expected[k]) for result in change(output, case))

        return all(map(mends, cases))

    def agrees_but_for_m(result: Array, expected: Array) -> bool:
        counts = {m for case in cases for value in _arrays(case).values() for m in value.shape if m > 1}
        return any(agrees(result * (m / (m - 1)) ** power, expected) for m in counts for power in (0.5, 1))

    if undone(_lowered):
        return [("index-base", "")]
    if undone(_turned):
        return [("wrong-axis", "along another axis, or a matrix is used transposed")]
    if undone(_sliced):
        return [("wrong-axis", "over everything")]
    if undone(_sliced, agrees_but_for_m):
        return [("wrong-axis", "over everything"), ("population-std", "")]
    if undone(_unrolled, lambda a, b: agrees(a, b) or is_unrolled_by_rows(a, b, agrees)):
        return [("memory-order", "")]
    return []


def _arrays(case: Case) -> dict[int, Array]:
    return {at: value for at, value in enumerate(case.arguments) if isinstance(value, np.ndarray) and value.size}


def _matrices(case: Case) -> dict[int, Array]:
    return {at: value for at, value in _arrays(case).items() if value.squeeze().ndim > 1}


def _is_counting(value: Array) -> bool:
    return value.dtype.kind in "iuf" and bool((value >= 1).all() and (value % 1 == 0).all())


def _lowered(output: Output, case: Case) -> Iterator[Array | None]:
    return (output({at: value - 1}) for at, value in _arrays(case).items() if _is_counting(value))


def _turned(output: Output, case: Case) -> Iterator[Array | None]:
    matrices = _matrices(case)
    changes = [
        {at: value.transpose(axes)}
        for at, value in matrices.items()
        for axes in islice(permutations(range(value.ndim)), 1, 6)
    ]
    # Transposing all of them would also mend a product in the wrong order, whose result is no vector.
    if len(matrices) > 1 and any(isinstance(v, np.ndarray) and v.squeeze().ndim < 2 for v in case.expected):
        changes.append({at: value.T for at, value in matrices.items()})
    for result in map(output, changes):
        yield from () if result is None else (result, result.T)


def _sliced(output: Output, case: Case) -> Iterator[Array | None]:
    for (at, value), axis in product(_matrices(case).items(), (1, 0)):
        if value.ndim == 2 and value.shape[axis] <= _MOST_SLICES:
            results = [output({at: part}) for part in np.split(value, value.shape[axis], axis)]
            columns = [result.ravel() for result in results if result is not None]
            if len(columns) == len(results) and len({len(column) for column in columns}) == 1:
                yield np.stack(columns, axis=axis)


def _unrolled(output: Output, case: Case) -> Iterator[Array | None]:
    """A vector that stands for one matrix or two, laid out again by rows."""
    arrays = _arrays(case)
    given = {int(v.item()) for v in arrays.values() if v.size == 1 and _is_counting(v)}
    given |= {length for value in arrays.values() for length in value.shape}
    sides = sorted({side + bias for side in given for bias in (0, 1)})[:12]  # a layer's weights have a bias column
    for at, value in arrays.items():
        size = value.size
        if size > 3 and value.squeeze().ndim == 1:
            one = [[(rows, size // rows)] for rows in range(2, min(size, 1000)) if size % rows == 0]
            two = [[(a, b), (c, d)] for a, b, c, d in product(sides, repeat=4) if a * b + c * d == size and d == a + 1]
            for shapes in (two + one)[:_MOST_SHAPES]:
                blocks = np.split(value.ravel(), [shapes[0][0] * shapes[0][1]])
                by_rows = [b.reshape(shape, order="F").ravel() for b, shape in zip(blocks, shapes, strict=False)]
                yield output({at: np.concatenate(by_rows).reshape(value.shape)})


def is_unrolled_by_rows(actual: Array, expected: Array, agrees: Agrees) -> bool:
    """Whether a vector holds the matrices that Octave's does, each unrolled along its rows."""
    if not isinstance(expected, np.ndarray) or actual.size != expected.size or expected.squeeze().ndim != 1:
        return False
    ours, theirs = actual.ravel() * 1.0, expected.ravel() * 1.0
    for _ in range(_MOST_BLOCKS):
        if agrees(ours, theirs):
            return True
        if len(ours) < 4:
            return False
        # Each side's second element shows how far apart the other side keeps neighbours.
        rows, columns = 1 + abs(theirs[1:] - ours[1]).argmin(), 1 + abs(ours[1:] - theirs[1]).argmin()
        size = rows * columns
        if size > len(ours) or not agrees(ours[:size], theirs[:size].reshape((rows, columns), order="F").ravel()):
            return False
        ours, theirs = ours[size:], theirs[size:]
    return False

"""Which of a hand-in's values the original has too, whatever their names, shapes and lines."""

from collections.abc import Collection, Hashable, Iterator
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.tracing.steps import Step, Trace

_CLOSE = 2e-9
_ABSENT = -1


class Stock:
    """The original's trace, arranged so that a value can be looked up. Equal numbers get one label."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        numbers = _reals(trace.numbers)
        sizes = abs(numbers[np.isfinite(numbers) & (numbers != 0)])
        self._noise = 1e-12 * float(np.median(sizes)) if sizes.size else 0.0  # what is left where zero was meant
        ordered = np.unique(self._tidied(np.append(numbers, 0)))
        self._distinct = ordered[np.append(True, np.diff(ordered) > _CLOSE * abs(ordered[1:]))]
        self._zero = int(np.searchsorted(self._distinct, 0))
        self.values = Values(trace, self)
        self.by_key: dict[Hashable, list[Step]] = {}
        self.by_shape: dict[tuple[int, ...], list[Step]] = {}
        self.by_name: dict[str, list[Step]] = {}
        self.following = {step.earlier: step for step in trace.steps}  # the next value of each variable
        for step in trace.steps:
            if step.role != "test":
                self.by_key.setdefault(self.values.key(step), []).append(step)
                self.by_shape.setdefault(squeezed(step.shape), []).append(step)
                self.by_name.setdefault(plain_name(step.name), []).append(step)

        self.constants = {number for line in trace.plan for number in line.numbers}
        self.lengths = {length for shape in self.by_shape for length in shape}

    def _tidied(self, numbers: NDArray[Any]) -> NDArray[Any]:
        finite = np.nan_to_num(numbers, nan=1e307, posinf=1e306, neginf=-1e306).clip(-1e307, 1e307)
        return np.where(abs(finite) <= self._noise, 0, finite)

    def labels(self, numbers: NDArray[Any]) -> NDArray[np.int64]:
        """The label of each number, or -1 for one that the original never has."""
        if numbers.dtype.kind == "c":
            noise = 1e-13 * abs(numbers)
            real, imaginary = (self.labels(np.where(abs(p) < noise, 0, p)) for p in (numbers.real, numbers.imag))
            both = np.where(imaginary == self._zero, real, real + (imaginary + 1) * len(self._distinct))
            return np.where((real < 0) | (imaginary < 0), _ABSENT, both)
        tidy = self._tidied(numbers)
        margin = 2 * _CLOSE * abs(tidy)
        found = np.searchsorted(self._distinct, tidy - margin).clip(max=len(self._distinct) - 1)
        return np.where(abs(self._distinct[found] - tidy) <= margin, found, _ABSENT).astype(np.int64)

    @cached_property
    def series(self) -> dict[Hashable, Step]:
        """What each line produced pass by pass, as the array in which vectorised code would hold it."""
        found: dict[Hashable, Step] = {}
        for steps in self.trace.sites.values():
            runs: dict[tuple[int, ...], list[Step]] = {}
            for step in steps if len(steps) > 1 and steps[0].role != "test" else ():
                for depth in range(len(step.passes)):
                    runs.setdefault(step.passes[:depth], []).append(step)
            for run in runs.values():
                found[np.sort(np.concatenate([self.values.produced(step) for step in run])).tobytes()] = run[0]
        return found


class Values:
    """The values of one trace, in the labels of a stock."""

    def __init__(self, trace: Trace, stock: Stock) -> None:
        self.trace, self.stock = trace, stock
        with np.errstate(all="ignore"):
            self.all_labels = stock.labels(trace.numbers)
            real = trace.numbers.real
            self._whole = trace.numbers == np.round(real)
            # Small whole numbers, halves and quarters agree by chance too often to show anything.
            self._plain = ((real * 4 == np.round(real * 4)) & (abs(real) <= 16) | ~np.isfinite(real)) & (
                trace.numbers.imag == 0
            )
        self.key = cache(self._key)
        self.written = cache(self._written)
        self.is_new = cache(self._is_new)
        self.is_telling = cache(self._is_telling)

    @cached_property
    def _next_labels(self) -> NDArray[np.int64]:
        labels = np.full_like(self.all_labels, _ABSENT)
        labels[self._whole] = self.stock.labels(self.trace.numbers[self._whole] + 1)
        return labels

    def labels(self, step: Step, base: int = 0) -> NDArray[np.int64]:
        """With a base of 1, those that it would have if it held indices that count from 1."""
        return (self._next_labels if base else self.all_labels)[step.span]

    def _key(self, step: Step, base: int = 0) -> Hashable:
        return squeezed(step.shape), self.labels(step, base).tobytes()

    def keys(self, step: Step) -> Iterator[Hashable]:
        """Each key under which its twin may be."""
        yield self.key(step)
        yield self.key(step, 1)
        shape, labels = squeezed(step.shape), self.labels(step)
        if len(shape) == 2 and labels.size == step.size:
            yield shape[::-1], labels.reshape(shape).T.tobytes()

    def _written(self, step: Step) -> NDArray[np.intp] | None:
        """The elements that it changed, if it is an array that was changed in part."""
        earlier, now = step.earlier, self.trace.numbers[step.span]
        if earlier is None or now.size != step.size:
            return None
        before = self.trace.numbers[earlier.span]
        if now.size > before.size and (now[: before.size] == before).all():
            return np.arange(before.size, now.size)
        if earlier.shape == step.shape and (step.line.in_part or step.role == "changed"):
            return np.flatnonzero((now != before) & ((now == now) | (before == before)))
        return None

    def produced(self, step: Step) -> NDArray[np.int64]:
        written = self.written(step)
        return self.labels(step) if written is None else self.labels(step)[written]

    @cached_property
    def _first_seen(self) -> NDArray[np.intp]:
        """For each number, where in the trace it first occurs."""
        numbers = self.trace.numbers.real + self.trace.numbers.imag
        # Those without a label are told apart by their bits.
        identities = np.where(self.all_labels == _ABSENT, -abs(numbers.view(np.int64)) ^ (numbers < 0), self.all_labels)
        _, firsts, which = np.unique(identities, return_index=True, return_inverse=True)
        return firsts[which]

    def _is_new(self, step: Step) -> bool:
        """Whether its line computed a number that had not occurred before, and did not only pick or arrange some."""
        start = step.parts[0].span.start if step.parts else step.span.start
        fresh = self._first_seen[step.span] >= start
        if self.is_telling(step) and not self._plain[step.span].all():
            fresh = fresh & ~self._plain[step.span]
        return bool(fresh.any()) and step.role != "given"

    def is_whole(self, step: Step) -> bool:
        return bool(self._whole[step.span].all())

    def is_known(self, step: Step) -> bool:
        """Whether the original has each number that it produced, somewhere."""
        return step.role != "test" and _ABSENT not in self.produced(step)

    def _is_telling(self, step: Step) -> bool:
        """Whether it could hardly agree with another value by chance."""
        written, plain = self.written(step), self._plain[step.span]
        plain = plain if written is None else plain[written]
        return not plain.all() or (plain.size > 5 and len(set(self.produced(step).tolist())) > 1)


def squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return (0,) if 0 in shape else tuple(length for length in shape if length != 1)


def plain_name(name: str) -> str:
    return name.removeprefix("self.").replace("_", "").casefold() if len(name) > 1 else name


def _reals(numbers: NDArray[Any]) -> NDArray[np.float64]:
    return np.concatenate([numbers.real, numbers.imag]) if numbers.dtype.kind == "c" else numbers


class Twins:
    """A hand-in's trace beside the original's."""

    def __init__(self, trace: Trace, stock: Stock) -> None:
        self.trace, self.stock, self.values = trace, stock, Values(trace, stock)
        self.of = cache(self._of)
        self.exact = cache(self._exact)

    def _exact(self, step: Step) -> list[Step]:
        """The original's steps that have the whole of this value."""
        return [twin for key in self.values.keys(step) for twin in self.stock.by_key.get(key, ())]

    def _of(self, step: Step) -> list[Step]:
        """The original's steps that have this value, or that hold what it wrote."""
        if step.role == "test":
            return []
        stock, values = self.stock, self.values
        produced, written = values.produced(step), values.written(step)
        if self.exact(step) or not produced.size or not (values.is_known(step) or values.is_whole(step)):
            return self.exact(step)
        if written is not None:  # an array that is filled in another order, or all at once
            alike = stock.by_shape.get(squeezed(step.shape), ())
            versions = {produced.tobytes(), values.labels(step, 1)[written].tobytes()}
            held = (twin for twin in reversed(alike) if stock.values.labels(twin)[written].tobytes() in versions)
            return [twin] if (twin := next(held, None)) else []
        series = (
            stock.series.get(np.sort(produced).tobytes()) if produced.size > 1 and values.is_telling(step) else None
        )
        return [series] if series else []

    def is_proof(self, step: Step) -> bool:
        """Whether it computed something that the original computes too."""
        return self.values.is_known(step) and self.values.is_telling(step) and self.values.is_new(step)


def vouched(values: Values, proofs: Collection[Step], wrong: Collection[Step] = ()) -> tuple[set[Step], set[Step]]:
    """The steps from which something right was computed: from the whole of each, and from any part.

    A right result says little about an array from which only an element, a maximum or a comparison was taken.
    """
    wholly: set[Step] = set()
    partly: set[Step] = set()
    for step in reversed(values.trace.steps):
        if step in wrong:
            wholly.discard(step)
            partly.discard(step)
            continue
        if step in partly or step in proofs:
            partly.update(step.inputs)
        if step in wholly or step in proofs:
            whole, new = values.is_whole(step), values.is_new(step)
            wholly.update(
                each
                for each in step.inputs
                if each.size == 1 or (each.name not in step.line.picks and (new or each.size <= step.size))
                if not whole or values.is_whole(each)
            )
    return wholly, partly

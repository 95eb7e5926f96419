"""Mistakes of translation that any exercise can have. Each is named only if it explains the whole difference."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import isqrt
from typing import Any

import numpy as np

from pyport.values import experiments
from pyport.values.cases import Agrees, Case, Diagnosis, Observation
from pyport.values.comparison import aligned, numeric
from pyport.values.experiments import Rerun

Array = Any


@dataclass(frozen=True)
class Pair:
    actual: Array
    expected: Array
    inputs: list[Array]

    @property
    def fitted(self) -> Array | None:
        return aligned(self.actual, self.expected)


def _diagnosis(code: str, outputs: Sequence[int], *details: str) -> Diagnosis:
    return Diagnosis(code, tuple(outputs), details)


@np.errstate(all="ignore")
def diagnose(
    names: Sequence[str], seen: Sequence[Observation], agrees: Agrees, rerun: Rerun | None = None
) -> list[Diagnosis]:
    """One diagnosis for each output that differs, where one fits."""
    failing = {
        k: wrong
        for k in range(len(names))
        if (wrong := [(case, outputs) for case, outputs in seen if not agrees(outputs[k], case.expected[k])])
    }
    if 1 < len(failing) <= 6:
        for order in permutations(failing):
            swaps = dict(zip(failing, order, strict=True)).items()
            if all(agrees(outputs[j], case.expected[k]) for case, outputs in seen for k, j in swaps):
                return [_diagnosis("output-order", list(failing))]
    found = []
    for k, wrong in failing.items():
        pairs = [pair for case, outputs in seen for pair in _leaves(outputs[k], case.expected[k], case)]
        cause = None if None in pairs else _from_values([pair for pair in pairs if pair], agrees)
        causes = [cause] if cause else []
        if rerun and (cause is None or cause[0] == "shifted"):  # a shift may itself come from an index
            causes = experiments.causes([case for case, _ in wrong], k, agrees, rerun) or causes
        found += [_diagnosis(code, [k], names[k], detail) for code, detail in causes]
    return found


def _leaves(actual: Any, expected: Any, case: Case) -> Iterator[Pair | None]:
    """The numeric arrays at matching places; None where anything else differs."""
    if isinstance(expected, np.ndarray) and (array := numeric(actual)) is not None:
        yield Pair(array, expected, [value for value in case.arguments if isinstance(value, np.ndarray)])
    elif isinstance(expected, dict) and isinstance(actual, dict) and actual.keys() == expected.keys():
        for key in expected:
            yield from _leaves(actual[key], expected[key], case)
    elif isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        for ours, theirs in zip(actual, expected, strict=True):
            yield from _leaves(ours, theirs, case)
    elif not (isinstance(actual, str) and isinstance(expected, str) and actual == expected):
        yield None


def _from_values(pairs: list[Pair], agrees: Agrees) -> tuple[str, str] | None:
    wrong = [pair for pair in pairs if not agrees(pair.actual, pair.expected)]

    def always(*models: Callable[[Pair], Any], among: list[Pair] = wrong) -> bool:
        return any(all(agrees(pair.actual, model(pair)) for pair in among) for model in models)

    def each(options: Callable[[Pair], Iterator[Array]]) -> bool:
        return all(any(agrees(pair.actual, option) for option in options(pair)) for pair in wrong)

    if always(lambda pair: pair.expected.T):
        return "transposed", ""
    if each(_in_row_major) or all(experiments.is_unrolled_by_rows(p.actual, p.expected, agrees) for p in wrong):
        return "memory-order", ""
    if any(not pair.expected.size for pair in wrong):
        return None
    if all(pair.actual.size == 1 < pair.expected.size for pair in wrong):
        reductions = [lambda pair, f=f: np.array(f(pair.expected * 1)) for f in (np.sum, np.mean, np.max, np.min)]
        return ("wrong-axis", "over everything") if always(*reductions) else None
    if all(pair.fitted is not None for pair in wrong):
        if each(_other_deviations):
            return "population-std", ""
        whole = all(pair.expected.dtype.kind in "iuf" and (pair.expected % 1 == 0).all() for pair in pairs)
        indices = whole and all(map(_may_be_indices, pairs))
        if indices and always(lambda pair: pair.expected - 1.0, lambda pair: pair.expected + 1.0, among=pairs):
            return "index-base", ""
        if factor := _factor(pairs, agrees):
            return ("sign", "") if factor == "-1" else ("constant-factor", factor)
        real = all(pair.expected.dtype.kind == "f" and pair.actual.dtype.kind != "c" for pair in wrong)
        if real and any(pair.actual.any() or pair.actual.dtype.kind in "iu" for pair in wrong):
            if always(lambda pair: np.trunc(pair.expected), lambda pair: np.floor(pair.expected), among=pairs):
                return "truncated", ""
            if all(map(_is_single, wrong)):
                return "single-precision", ""
        if all(_only_first(pair, agrees) for pair in wrong):
            return "first-element", ""
    if any(all(_shifted(pair, by, agrees) for pair in wrong) for by in (1, -1)):
        return "shifted", ""
    return None


def _in_row_major(pair: Pair) -> Iterator[Array]:
    """What a row-major reshape gives where Octave's column-major one gave the expected value."""
    expected, size = pair.expected, pair.expected.size
    shapes = [value.shape for value in pair.inputs if value.size == size] + [(size,)]
    if not pair.inputs:
        sides = [side for side in range(2, min(isqrt(size), 100) + 1) if size % side == 0]
        shapes += [shape for side in sides for shape in ((side, size // side), (size // side, side))]
    for shape in shapes:
        yield expected.reshape(shape, order="F").reshape(expected.shape)


def _may_be_indices(pair: Pair) -> bool:
    most = max((value.size for value in pair.inputs), default=np.inf)
    return bool(((pair.expected >= 1) & (pair.expected <= most)).all())


def _ratio(pair: Pair) -> float:
    fitted, sizes = pair.fitted, np.nan_to_num(abs(pair.expected * 1.0), posinf=0)
    if fitted is None or not sizes.any():
        return np.nan
    return float((fitted.flat[sizes.argmax()] / (pair.expected.flat[sizes.argmax()] * 1.0)).real)


def _other_deviations(pair: Pair) -> Iterator[Array]:
    counts = {length for value in pair.inputs for length in (*value.shape, value.size)}
    powers = (0.5, -0.5, 1, -1) if pair.inputs else (0.5, -0.5)
    if not pair.inputs and 0 < (ratio := _ratio(pair)) != 1:
        counts = {round(1 / (1 - min(ratio, 1 / ratio) ** 2))}
    # With m = 2 the factor on a variance is 2, which has likelier causes.
    factors = (((m - 1) / m) ** power for m in counts for power in powers if 1 + abs(power) < m < 10**6)
    return (pair.expected * factor for factor in factors)


def _factor(pairs: list[Pair], agrees: Agrees) -> str | None:
    """Any one number is some factor of another, so a single value counts only with a plain factor."""
    ratio = next((ratio for ratio in map(_ratio, pairs) if np.isfinite(ratio)), 0)
    if not ratio or abs(ratio - 1) < 1e-5 or not all(agrees(p.actual, p.expected * ratio) for p in pairs):
        return None
    values = np.concatenate([abs(pair.expected.ravel()[:100] * 1.0) for pair in pairs])
    size = max(abs(ratio), 1 / abs(ratio))
    plain = abs(size - round(size)) < 1e-9 * min(size, 1000)
    return f"{ratio:.6g}" if plain or len(set(values[values > 0])) > 1 else None


def _is_single(pair: Pair) -> bool:
    scale = np.nan_to_num(abs(pair.expected), posinf=0).max()
    fits = np.array_equal(pair.actual, pair.actual.astype(np.float32), equal_nan=True)
    return fits and np.allclose(np.asarray(pair.fitted), pair.expected, rtol=1e-5, atol=1e-6 * scale, equal_nan=True)


def _only_first(pair: Pair, agrees: Agrees) -> bool:
    actual, expected = np.ravel(np.asarray(pair.fitted)), pair.expected.ravel()
    return (len(expected) > 2 or pair.expected.shape == (2, 1)) and agrees(actual[1:], expected[1:])


def _shifted(pair: Pair, by: int, agrees: Agrees) -> bool:
    actual, expected = pair.actual.squeeze(), pair.expected.squeeze()
    if actual.ndim != expected.ndim or (actual.shape != expected.shape and actual.ndim != 1):
        return False
    for axis in range(expected.ndim):
        ours, theirs = np.moveaxis(actual, axis, 0), np.moveaxis(expected, axis, 0)
        ours, theirs = (ours[1:], theirs) if by > 0 else (ours, theirs[1:])
        shared = min(len(ours), len(theirs))
        telling = abs(len(ours) - len(theirs)) <= 1 and shared > 1 and len(np.unique(theirs[:shared])) > 1
        if telling and agrees(ours[:shared], theirs[:shared]):
            return True
    return False


def of_index_error(case: Case, names: Sequence[str], agrees: Agrees, rerun: Rerun) -> Diagnosis | None:
    """An index that is out of range by one, because Octave's last element is number n."""
    causes = experiments.causes([case], 0, agrees, rerun)
    return _diagnosis(causes[0][0], range(len(names)), names[0], causes[0][1]) if causes else None

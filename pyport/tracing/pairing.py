"""For a value of the hand-in, the original's value that it was meant to be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.tracing.resemblance import equal, errors, resemblance_of
from pyport.tracing.steps import Step
from pyport.tracing.twins import Twins, plain_name, squeezed, vouched

_MOST_ORPHANS = 60
_MOST_ANCESTORS = 60
_MOST_ELEMENTS = 4  # of a vector that a translation holds as separate numbers
_RESEMBLANCES = {
    "": 0.0,
    "near": 0.4,
    "equal but for signs": 0.1,
    "scaled": 0.5,
    "shifted": 0.6,
    "rearranged": 0.5,
    "partly equal": 0.75,
}
_RESEMBLANCES["out by as much as the result"] = 0.85


@dataclass(frozen=True)
class Partner:
    """A line of the original that produces the same values as one of the hand-in's, for a while at least."""

    steps: Sequence[Step]
    agreed: int  # how many, from the first
    trust: float  # that this is no coincidence


@dataclass(frozen=True)
class Counterpart:
    step: Step | None = None
    likeness: float = 0.0  # from 0 to 1, all told
    named: bool = False  # it has the same name and size
    resemblance: str = ""
    is_first: bool = False  # it is on the first of the original's lines to have a value with no twin


class Pairing:
    def __init__(self, twins: Twins, results: Sequence[tuple[Step, Step]]) -> None:
        pairs = [(twins.trace.numbers[a.span], twins.stock.trace.numbers[b.span]) for a, b in results]
        self._errors = [error for ours, theirs in pairs if ours.size == theirs.size for error in errors(ours, theirs)]
        self.twins, self.stock, self.values = twins, twins.stock, twins.values
        self.partner = cache(self._partner)
        self.counterpart = cache(self._counterpart)
        self._sources = cache(self._sources_of)

    def _partner(self, first: Step) -> Partner | None:
        """For the site that begins with this step."""
        own, sites = self.twins.trace.sites[first.site], self.stock.trace.sites
        candidates = dict.fromkeys(twin.site for twin in self.twins.of(first) if sites[twin.site][0] is twin)
        best, best_rank = None, None
        for site in candidates:
            theirs = sites[site]
            agreed = max(self._agreement(own, theirs, base) for base in (0, 1))
            named = plain_name(site[1]) == plain_name(first.name)
            telling = any(self.values.is_telling(step) for step in own[: min(agreed, 4)])
            alike = len(theirs[0].passes) == len(first.passes)
            trust = 0.2 + 0.5 * named + 0.4 * telling + 0.1 * min(agreed - 1, 3) - 0.3 * (not alike)
            rank = (agreed == len(own) == len(theirs) > 1, named and alike, agreed, alike, -abs(len(own) - len(theirs)))
            if agreed and (best_rank is None or rank > best_rank):
                best, best_rank = Partner(theirs, agreed, min(max(trust, 0), 1)), rank
        return best

    def _agreement(self, own: Sequence[Step], theirs: Sequence[Step], base: int) -> int:
        for count, (step, other) in enumerate(zip(own, theirs, strict=False)):
            key = self.stock.values.key(other)
            if key != self.values.key(step, base) and (base or key not in self.values.keys(step) or step.size == 1):
                return count
        return min(len(own), len(theirs))

    @cached_property
    def _shared(self) -> set[Step]:
        """The original's steps whose values the hand-in has too, whole or piece by piece."""
        whole = {twin for step in self.twins.trace.steps for twin in self.twins.of(step)}
        had = np.unique(self.values.all_labels)
        theirs = self.stock.values
        lacking = np.append(0, np.cumsum(~np.isin(theirs.all_labels, had)))
        return whole | {
            step
            for step in self.stock.trace.steps
            if step.role != "test" and lacking[step.span.start] == lacking[step.span.stop]
            if step.size == 1 or theirs.is_new(step)
        }

    @cached_property
    def orphans(self) -> list[Step]:
        """The first value of each of the original's lines that the hand-in never has, earliest first."""
        theirs = self.stock.values
        working, _ = vouched(theirs, {step for step in self._shared if theirs.is_telling(step) and theirs.is_new(step)})
        firsts: dict[Any, Step] = {}
        for step in self.stock.trace.steps:
            lacking = step.role not in ("test", "given", "counter") and step not in self._shared and step not in working
            if lacking and (step.role != "part" or (theirs.is_telling(step) and not step.line.is_loop)):
                firsts.setdefault(step.site, step)
        return list(firsts.values())[:_MOST_ORPHANS]

    def _sources_of(self, step: Step, original: bool) -> frozenset[Any]:
        """The nearest values from which it was computed that both sides have."""
        found, seen, unseen = set(), {step}, self._ingredients(step, original)
        while unseen and len(seen) < _MOST_ANCESTORS:
            each = unseen.pop(0)
            if each in seen or each.role == "counter":
                continue
            seen.add(each)
            if twin := self._twin(each, original):
                found.add((self.stock.values.key(twin), self.stock.values.is_telling(twin)))
            else:
                unseen += self._ingredients(each, original)
        return frozenset(found)

    def _twin(self, step: Step, original: bool) -> Step | None:
        return (step if step in self._shared else None) if original else next(iter(self.twins.of(step)), None)

    def _ingredients(self, step: Step, original: bool) -> list[Step]:
        """Its inputs; but a part of its line that both sides have stands for the inputs of that part."""
        parts = [part for part in step.parts if self._twin(part, original)]
        parts = [part for part in parts if not any(part.name in other.name for other in parts if other is not part)]
        within = {each for part in parts for each in part.inputs}
        return parts + [each for each in step.inputs if each not in within]

    def _counterpart(self, step: Step) -> Counterpart:
        """The original's value that it most resembles without being it."""
        found = [self._compared(step, *rival) for rival in self._rivals(step)]
        found += [Counterpart(each, 0.7, named=True) for each in self._next_elements(step)]
        return max(found, key=lambda each: each.likeness, default=Counterpart())

    def _next_elements(self, step: Step) -> Iterator[Step]:
        """If a number held an element of one of the original's vectors until now, what that element becomes."""
        earlier, theirs = step.earlier, self.stock.values
        if not (earlier and step.size == earlier.size == 1 and self.values.is_telling(earlier)):
            return
        for length in range(2, _MOST_ELEMENTS + 1):
            for vector in self.stock.by_shape.get((length,), ()):
                after = self.stock.following.get(vector)
                if after and after.size == length and after.passes == step.passes:
                    for k in np.flatnonzero(theirs.labels(vector) == self.values.labels(earlier)[0]).tolist():
                        span = slice(after.span.start + k, after.span.start + k + 1)
                        yield replace(after, name=f"{after.name}({k + 1})", span=span, shape=(1, 1, 1))

    def _rivals(self, step: Step) -> Iterator[tuple[Step, int]]:
        for rank, orphan in enumerate(self.orphans):
            yield orphan, rank
            if orphan.line.in_part and step.size > 1 and len(step.passes) < len(orphan.passes):
                yield self.stock.trace.run_of(orphan, len(step.passes))[-1], rank  # when its loop has ended
        for twin in self.twins.exact(step.earlier) if step.earlier and step.size > 1 else ():
            following = self.stock.following.get(twin)
            if following and following not in self._shared:
                yield following, 0

    def _compared(self, step: Step, orphan: Step, rank: int) -> Counterpart:
        ours, theirs = self.twins.trace.gathered(step, orphan), self.stock.trace.gathered(orphan, step)
        fits = ours.size == theirs.size
        named = "part" not in (step.role, orphan.role) and plain_name(step.name) == plain_name(orphan.name)
        sources, their_sources = self._sources(step, False), self._sources(orphan, True)
        # The share of their sources that the two have in common.
        kinship = _weight(sources & their_sources) / (_weight(sources | their_sources) + 0.3)
        if not (fits or named):
            return Counterpart(orphan, 0.2 * kinship**2)
        resemblance = resemblance_of(ours, theirs) if fits else ""
        if resemblance == "equal but for signs" and len(squeezed(step.shape)) < 2:
            resemblance = "partly equal"  # only a table of eigenvectors has a right to its own signs
        if resemblance == "near" and not named and kinship < 0.4:
            resemblance = ""
        if resemblance == "partly equal" and self._is_unfinished(step, orphan, ours, theirs):
            return Counterpart()
        if fits and (ours.size == 1 or resemblance in ("scaled", "shifted")) and self._is_the_error(ours, theirs):
            resemblance = "out by as much as the result"
        doubt = (1 - _RESEMBLANCES[resemblance]) * (1 - kinship**2 * (0.7 if fits else 0.2))
        doubt *= 1 if not named else 0.3 if fits else 0.6
        doubt *= 0.85 if ours.size > 1 and squeezed(step.shape) == squeezed(orphan.shape) else 1
        is_first = bool(self.orphans) and orphan.line is self.orphans[0].line
        return Counterpart(orphan, (1 - doubt) * (1 - min(rank, 20) / 80), named and fits, resemblance, is_first)

    def _is_the_error(self, ours: NDArray[Any], theirs: NDArray[Any]) -> bool:
        own = errors(ours[:1], theirs[:1]) if self._errors else []
        return any(kind == other and abs(a - b) < 1e-7 * b for kind, a in own for other, b in self._errors)

    def _is_unfinished(self, step: Step, orphan: Step, ours: NDArray[Any], theirs: NDArray[Any]) -> bool:
        """Whether it differs only where it has not been written yet, or is only the state before the original's."""
        written, their_written = self.values.written(step), self.stock.values.written(orphan)
        if written is None or ours.size != step.size:
            return bool(self.twins.exact(step))
        in_step = step.earlier and orphan.earlier in self.twins.exact(step.earlier)
        if in_step and their_written is not None and np.isin(written, their_written).any():
            return False
        return bool(equal(ours, theirs)[written].all())


def _weight(sources: frozenset[Any]) -> float:
    return sum(1 if telling else 0.3 for _, telling in sources)

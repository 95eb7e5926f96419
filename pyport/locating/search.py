"""The search for an edit, or two, after which a translation agrees with Octave.

The edits are tried in a fixed order and up to a fixed number, so the result does not depend on the machine. CPU time
only stops the search of code that is slow.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Protocol

from pyport.locating.edits.kinds import kindred
from pyport.locating.edits.proposing import DEAREST, Clues, Draft, joined, propose
from pyport.locating.effort import SECONDS
from pyport.locating.standing import Standing
from pyport.result import Place

_MOST_REFUTED = 12
_MOST_RIVALS = 5
_MOST_BLIND_STARTS = 12
_FOR_A_KINDRED_EDIT = -2
_DEAREST_SECOND_GUESS = 5
_SLOW_BATCH = 0.15  # seconds
_LARGEST_BATCH = {"python": 48, "octave": 12}


class Tester(Protocol):
    def try_drafts(self, drafts: Sequence[Draft], known: int) -> list[Standing]:
        """The standing of the first draft, and of any number after it. The first `known` cases come last."""

    def proves(self, draft: Draft) -> bool:
        """Whether a draft that agrees in every case also does so in fresh ones."""

    @property
    def seconds(self) -> float:
        """The CPU time used so far."""


def _except(lines: Collection[Place], doubt: Callable[[Place], int | None]) -> Callable[[Place], int | None]:
    return lambda place: None if place in lines else doubt(place)


class Search:
    def __init__(self, tester: Tester, written: Draft, seconds: float = SECONDS) -> None:
        self.tester, self.written, self.seconds = tester, written, seconds
        before = tester.seconds
        self.start = tester.try_drafts([written], 0)[0]
        self._one_run = tester.seconds - before  # the quickest so far, since the first may have had to start a process
        self._least_batch = 1 if self._one_run > _SLOW_BATCH / 3 else 3
        self.proof: Draft | None = None
        self.rivals: list[Draft] = []  # proofs by an edit of other lines
        self.refuted: list[Draft] = []  # by a fresh case
        self.tried: list[tuple[Draft, Standing]] = []
        self._texts = {written.texts}

    @property
    def proofs(self) -> list[Draft]:
        return [self.proof, *self.rivals] if self.proof else []

    @property
    def has_time_for_a_run(self) -> bool:
        return self.tester.seconds + self._one_run <= self.seconds

    def run(self, clues: Clues, most: int) -> None:
        """Up to about `most` drafts: likely edits alone, a second edit after those that helped, and so on outwards."""
        if not most or self.proof:
            return
        singles, share, end = self._drafts(self.written, clues), max(most // 16, 1), len(self.tried) + most
        followed: set[int] = set()
        for first, second in ((3 * share, share), (6 * share, 2 * share)):
            self._try(singles, min(first, end - len(self.tried)), self.start)
            better = [each for each in self._singles(followed) if each[1].improves_on(self.start)]
            for draft, standing in sorted(better, key=lambda each: each[1][:5], reverse=True)[:2]:
                followed.add(id(draft))
                self._try(self._drafts(draft, clues), min(second, end - len(self.tried)), standing)
        self._try(singles, min(end - len(self.tried) - 3 * share, 3 * share), self.start)
        for rank, (draft, standing) in enumerate(self._blind_starts(followed)[:_MOST_BLIND_STARTS]):
            # Most slips that take two edits lie on one line.
            near = clues if rank < 2 else replace(clues, doubt=dict.fromkeys(draft.lines, 0).get)
            most = min(max(share // (2 if rank < 2 else 5), 8), end - len(self.tried))
            self._try(self._drafts(draft, near, _DEAREST_SECOND_GUESS), most, standing)
        self._try(singles, end - len(self.tried), self.start)
        if self.proof and len(self.proof.lines) > 1:
            # A slip on one line is likelier than slips on two.
            spread, self.proof = self.proof, None
            self._try((draft for draft in singles if len(draft.edits[0].places) == 1), 3 * share, self.start)
            self.proof = self.proof or spread

    def seek_rivals(self, clues: Clues, most: int) -> None:
        """Edits of other lines that mend the program as well. They are mostly of a sort akin to the proof's."""
        first, self.proof = self.proof, None
        assert first
        bias = {**clues.bias, **dict.fromkeys(kindred(first.edits[0].kind), _FOR_A_KINDRED_EDIT)}
        taken, end = first.lines.union(*(each.lines for each in self.rivals)), len(self.tried) + most
        drafts = self._drafts(self.written, replace(clues, doubt=_except(first.lines, clues.doubt), bias=bias))
        left: list[Draft] = []
        while len(self.rivals) < _MOST_RIVALS:
            others = (each for each in chain(left, drafts) if taken.isdisjoint(each.lines))
            left = self._try(others, end - len(self.tried), self.start)
            if self.proof is None:
                break
            taken |= self.proof.lines
            self.rivals, self.proof = [*self.rivals, self.proof], None
        self.proof = first

    def has_usual_rival(self, clues: Clues, most: int) -> bool:
        """A quick look: whether a usual slip on another line would give the same numbers."""
        first, self.proof = self.proof, None
        assert first
        others = self._drafts(self.written, replace(clues, doubt=_except(first.lines, clues.doubt)))
        self._try(takewhile(lambda each: each.edits[0].cost <= _DEAREST_SECOND_GUESS, others), most, self.start)
        self.rivals, self.proof = [self.proof] if self.proof else [], first
        return any(each.is_usual for each in self.rivals)

    def near_misses(self) -> Iterator[Draft]:
        """Short of a proof: drafts that agree in the given cases, then likely edits that make wrong numbers right."""
        yield from self.refuted
        for draft, standing in self.tried:
            mends = standing.improves_on(self.start) and (standing.elements > self.start.elements or standing.cases)
            if mends and draft.base is self.written and draft.edits[-1].cost <= _DEAREST_SECOND_GUESS:
                yield draft

    @property
    def _is_over(self) -> bool:
        return self.proof is not None or len(self.refuted) >= _MOST_REFUTED or not self.has_time_for_a_run

    def _drafts(self, base: Draft, clues: Clues, dearest: int = DEAREST) -> Iterator[Draft]:
        given = set()
        for edit in propose(base, clues, dearest):
            draft = base.with_edit(edit)
            if draft.texts not in self._texts and draft.texts not in given:
                given.add(draft.texts)
                yield draft

    def _try(self, drafts: Iterable[Draft], most: int, base: Standing) -> list[Draft]:
        """Gives the drafts that were taken, but not reached.

        Batches grow, since most searches end within the first few drafts. Slow ones shrink, to stop in time.
        """
        drafts, size = islice(drafts, max(most, 0)), self._least_batch
        batch: list[Draft] = []
        while not self._is_over and (batch := batch or list(islice(drafts, size))):
            before = self.tester.seconds
            standings = self.tester.try_drafts(batch, base.cases)
            self._one_run = min(self._one_run, (self.tester.seconds - before) / len(standings))
            for draft, standing in zip(batch, standings, strict=False):
                self.tried.append((draft, standing))
                self._texts.add(draft.texts)
                if standing.agrees and self.proof is None:
                    self._judge(self._trimmed(draft))
            size = self._least_batch if self.tester.seconds - before > _SLOW_BATCH else 2 * size
            batch, size = batch[len(standings) :], min(size, _LARGEST_BATCH[self.written.passages[0].language])
        return batch

    def _judge(self, draft: Draft) -> None:
        if self.tester.proves(draft):
            self.proof = draft
        else:
            self.refuted.append(draft)

    def _trimmed(self, draft: Draft) -> Draft:
        """An edit in several places, without those where it makes no difference."""
        parts = list(draft.edits[-1].parts)
        for part in parts[:12]:
            fewer = [other for other in parts if other is not part]
            if fewer and draft.base and (edit := joined(fewer)):
                shorter = draft.base.with_edit(edit)
                if self.tester.try_drafts([shorter], 0)[0].agrees:
                    draft, parts = shorter, fewer
        return draft

    def _singles(self, followed: set[int]) -> list[tuple[Draft, Standing]]:
        """One for each result that a single edit has given."""
        found: dict[Standing, Draft] = {}
        for draft, standing in self.tried if not self._is_over else ():
            if draft.base is self.written and standing != self.start and not standing.agrees:
                found.setdefault(standing, draft)
        return [(draft, standing) for standing, draft in found.items() if id(draft) not in followed]

    def _blind_starts(self, followed: set[int]) -> list[tuple[Draft, Standing]]:
        """Two faults can each hide the other's mending. Then the nearest results and the likeliest edits must do."""
        ran = [each for each in self._singles(followed) if each[1].ran >= self.start.ran]
        nearest = sorted(ran, key=lambda each: each[1], reverse=True)
        return list({id(each[0]): each for pair in zip(nearest, ran, strict=True) for each in pair}.values())

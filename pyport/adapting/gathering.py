"""Watch a hand-in's programs, choose what stands for each of the exercise's functions, and examine it."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

from pyport.adapting import followup, names
from pyport.adapting.adapter import Adapter, LoopAdapter
from pyport.adapting.bench import Bench
from pyport.adapting.calling import Caller
from pyport.adapting.evidence import Candidates, Dossier, Evidence
from pyport.adapting.looping import Looper, can_be_a_loop
from pyport.adapting.portions import Kind, kinds
from pyport.adapting.recognition import Recognised
from pyport.exercise.model import Function
from pyport.handin.code import Definition, Loop
from pyport.running.model import Scene, Watched

_MOST_PROGRAMS, _MOST_RIVALS, _MOST_UNNAMED, _MOST_LOOPS = 12, 4, 10, 8


@dataclass(frozen=True)
class _Claim:
    """A definition's claim to stand for a function."""

    definition: Definition
    scenes: Sequence[Scene]  # the author's calls, and then the end of a program
    rank: int | None  # of its name
    is_variant: bool
    is_run: bool  # on the exercise's data, if the function takes any


def gather(bench: Bench, draw: bool) -> Dossier:
    """With `draw`, the cases that only feed a chart are run for a right function too."""
    dossier = _Gathering(bench, patient=False).dossier(draw)
    every = [each for found in dossier.candidates.values() for each in found.main]
    if any(each.spoilt and each.spoilt.cause == "cut" and not each.is_right for each in every):
        bench.log.append("It depends on a loop that was left early, so its program is watched again to the end.")
        return _Gathering(bench, patient=True).dossier(draw)
    return dossier


class _Gathering:
    def __init__(self, bench: Bench, patient: bool) -> None:
        self.bench, self.code, self.functions = bench, bench.code, bench.exercise.functions
        self.watched = {program: bench.session.watch(program, patient) for program in self._programs()}
        self.scenes: dict[Definition, list[Scene]] = {}
        for scene in sorted((s for w in self.watched.values() for s in w.scenes), key=lambda s: s.caller is None):
            if scene.definition.place.file not in self.code.neighbours:
                self.scenes.setdefault(scene.definition, []).append(scene)
        self.found: dict[Function, Candidates] = {}

    def _programs(self) -> list[str]:
        """Those that name one of the functions or the data; if none does, any."""
        stems = [posixpath.splitext(posixpath.basename(name))[0] for name in self.bench.exercise.data]
        named = {
            d.place.file
            for d in self.code.definitions
            if any(self._rank(f, [d.name]) is not None for f in self.functions)
        }
        reading = {file for (file, _), text in self.code.texts.items() if any(stem in text for stem in stems)}
        busy = {block.place.file for block in (*self.code.definitions, *self.code.loops)}
        programs = self.code.programs
        relevant = [file for file, files in programs.items() if (named | reading) & set(files)]
        if len(programs) > _MOST_PROGRAMS and relevant:
            return sorted(relevant, key=lambda file: not reading & set(programs[file]))[:_MOST_PROGRAMS]
        return [file for file in programs if file in relevant or not relevant or (file in busy and not reading)][
            :_MOST_PROGRAMS
        ]

    def dossier(self, draw: bool) -> Dossier:
        for function in self.functions:
            self.found[function] = self._candidates(function)
        followup.complete(self.bench, self.found, draw)
        return Dossier(self.bench.exercise, self.code, self.bench.limits, list(self.watched.values()), self.found)

    def _rank(self, function: Function, called: Sequence[str]) -> int | None:
        taken = {names.plain(other.name) for other in self.functions if other is not function}
        ranks = (names.function_rank(function, name) for name in called if names.plain(name) not in taken)
        return min((rank for rank in ranks if rank is not None), default=None)

    def _claims(self, function: Function) -> list[_Claim]:
        knowledge = function.knowledge
        taken = {each.block for found in self.found.values() for each in (*found.main, *found.variants)}
        claims = []
        for definition, scenes in self.scenes.items():
            live = [name for scene in scenes for name in scene.names]
            calls = [scene for scene in scenes if scene.caller]
            if definition in taken or names.marked(definition.name, knowledge.unrelated_names):
                continue
            is_nested = any(
                other.holds(definition.place) and other is not definition for other in self.code.definitions
            )
            if calls or live or is_nested or self.code.language == "octave":
                stem = posixpath.splitext(posixpath.basename(definition.place.file or ""))[0]
                is_marked = any(names.marked(name, knowledge.variant_names) for name in (definition.name, stem))
                on_main, on_further = self._data_of(function, calls)
                is_variant = names.marked(definition.name, knowledge.variant_names) or (
                    not on_main and (is_marked or on_further)
                )
                rank = self._rank(function, [*live, definition.name])
                claims.append(_Claim(definition, scenes, rank, is_variant, on_main or on_further))
        return claims

    def _data_of(self, function: Function, calls: Sequence[Scene]) -> tuple[bool, bool]:
        """Whether it is ever called with the exercise's main data, and with its further data."""
        if Kind.TABLE not in kinds(function):
            return bool(calls), False
        rows = len(function.usual_case.arguments[kinds(function).index(Kind.TABLE)])
        further = max((len(table) for table in function.knowledge.further_data().values()), default=0)
        lengths = [found.rows for scene in calls if (found := Recognised(function, scene.values)).is_exercise_data]
        return any(further < length <= rows for length in lengths), any(length <= further for length in lengths)

    def _candidates(self, function: Function) -> Candidates:
        claims = self._claims(function)
        named = [claim for claim in claims if claim.rank is not None]
        if len(self.functions) == len(claims) == 1 and len(claims[0].definition.parameters) == len(function.parameters):
            named = claims  # one function on each side
        if not function.scored:
            return Candidates(
                [self._examine(function, claim, True) for group in self._groups(named)[:1] for claim in group[:1]]
            )
        groups = self._groups([claim for claim in named if not claim.is_variant])
        main = [self._examine(function, claim, True) for claim in groups[0]] if groups else []
        judged = groups[0] if groups else []
        main = self._or_better(function, main, bool(judged and judged[0].is_run), groups[1:], claims, named)
        main = main or self._broken(function)
        variants = [claim for claim in named if claim.is_variant or self._replaces(claim, judged)]
        examined = [self._examine(function, claim, True) for claim in self._latest(variants)[:_MOST_RIVALS]]
        if not main:
            marked = function.knowledge.variant_names
            main = sorted(examined, key=lambda each: (names.marked(each.name, marked), not each.is_recognised))[:1]
        blocks = {each.block for each in (*main, *examined)}
        own_names = {names.plain(function.name), *(names.plain(each.name) for each in main)}
        rivals = [d for d in self.code.definitions if names.plain(d.name) in own_names and d not in blocks]
        rivals = [d for d in rivals if d.place.file not in self.code.neighbours]
        return Candidates(main, [each for each in examined if each not in main], rivals)

    def _or_better(
        self,
        function: Function,
        main: list[Evidence],
        is_run: bool,
        lesser: list[list[_Claim]],
        claims: list[_Claim],
        named: list[_Claim],
    ) -> list[Evidence]:
        """What the program really runs comes before what only has the name."""
        if is_run and any(map(_is_settled, main)):
            return [each for each in main if _is_settled(each)]
        others = {other for other in self.functions if other is not function}
        unnamed = [
            claim
            for claim in claims
            if claim not in named and not claim.is_variant and not names.serves(claim.definition.name)
            if all(self._rank(other, [claim.definition.name]) is None for other in others)
        ]
        unnamed.sort(key=lambda claim: abs(len(claim.definition.parameters) - len(function.parameters)))
        run = [self._examine(function, claim, False) for claim in unnamed if claim.is_run][:_MOST_UNNAMED]
        if settled := _best_of([each for each in run if _is_settled(each)]):
            return settled
        if loops := self._loops(function, [*main, *run]):
            return loops
        if any(map(_is_settled, main)):
            return [each for each in main if _is_settled(each)]
        rest = [(claim, True) for group in lesser for claim in group]
        enough = len(function.parameters) - 2
        rest += [(claim, False) for claim in unnamed if not claim.is_run and len(claim.definition.parameters) >= enough]
        examined = [self._examine(function, claim, by_name) for claim, by_name in rest[:_MOST_UNNAMED]]
        settled = _best_of([each for each in examined if _is_settled(each)])
        return settled or _best_of([each for each in (*main, *run) if each.is_recognised]) or main

    def _groups(self, claims: list[_Claim]) -> list[list[_Claim]]:
        """Best first. Nothing but their results can choose within a group."""
        latest = self._latest(claims)

        def standing(claim: _Claim) -> tuple[object, ...]:
            file = claim.definition.place.file or ""
            is_loose = (claim.rank or 0) > names.MISSPELT and any(
                other.definition.place.file == file and (other.rank or 0) <= names.MISSPELT for other in latest
            )
            is_imported = any(scene.program != file for scene in claim.scenes)
            blank = not claim.definition.facts.computes
            return self.code.ages.get(file, 0), blank, not claim.is_run, is_loose, not (claim.is_run or is_imported)

        standings = {claim.definition: standing(claim) for claim in latest}
        distinct = {"\n".join(self.code.excerpt(c.definition).lines): c for c in sorted(latest, key=standing)[::-1]}
        kept = [claim for claim in latest if claim in distinct.values()]
        levels = sorted({standings[claim.definition] for claim in kept})
        return [[claim for claim in kept if standings[claim.definition] == level][:_MOST_RIVALS] for level in levels]

    @staticmethod
    def _latest(claims: list[_Claim]) -> list[_Claim]:
        """Of those with one name in one file, the last that was run, or else the last."""
        latest: dict[tuple[object, ...], _Claim] = {}
        for claim in sorted(claims, key=lambda c: (c.is_run, c.definition.place.cell or 0, c.definition.place.line)):
            latest[claim.definition.place.file, claim.definition.owner, claim.definition.name] = claim
        return list(latest.values())

    @staticmethod
    def _replaces(claim: _Claim, judged: Sequence[_Claim]) -> bool:
        """Whether it is never run, but takes the name of one that was."""
        is_live = any(scene.names for scene in claim.scenes)
        ours = claim.definition
        return is_live and any(
            other is not claim and (other.definition.name, other.definition.place.file) == (ours.name, ours.place.file)
            for other in judged
        )

    def _broken(self, function: Function) -> list[Evidence]:
        broken = (d for d in self.code.definitions if d.syntax_error and self._rank(function, [d.name]) is not None)
        return [
            Evidence(function, d, d.name, frozenset(self.watched))
            for d in broken
            if d.place.file not in self.code.neighbours
        ][:1]

    def _examine(self, function: Function, claim: _Claim, by_name: bool) -> Evidence:
        siblings: list[Adapter] = [
            each.trial.adapter
            for found in self.found.values()
            for each in found.main
            if each.trial and each.is_recognised
        ]
        watched = self.watched[claim.scenes[0].program]
        return Caller(self.bench, function, claim.scenes, watched, siblings).examine(by_name)

    def _loops(self, function: Function, examined: list[Evidence]) -> list[Evidence]:
        """The loops that take the steps, one for each program: its last on the main data, or else on any."""
        sightings = [(watched, each) for watched in self.watched.values() for each in watched.loops if each.passes > 2]
        if not sightings or not can_be_a_loop(function):
            return []
        settled = {each.block for each in examined if _is_settled(each)}
        found: dict[str, list[Evidence]] = {}
        tried = 0
        for watched, sighting in sightings:
            outer = [getattr(block, "name", "") for block in sighting.inside]
            if (
                settled.intersection(sighting.inside)
                or any(
                    names.marked(name, function.knowledge.unrelated_names + "|" + (function.knowledge.variant_names))
                    for name in outer
                )
                or not self._may_step(watched, sighting.loop)
                or (tried := tried + 1) > _MOST_LOOPS * len(self.watched)
            ):
                continue
            if evidence := Looper(self.bench, function, watched.program, sighting.loop).examine():
                found.setdefault(watched.program, []).append(evidence)
                if evidence.is_recognised:
                    settled.add(sighting.loop)
        best = [min(reversed(listed), key=lambda e: (not e.is_recognised, _is_further(e))) for listed in found.values()]
        best = list({each.block: each for each in best}.values())
        return [each for each in best if not _is_further(each)] or best

    def _may_step(self, watched: Watched, loop: Loop) -> bool:
        blocks = self.code.with_helpers(loop, self.code.programs[watched.program])
        return any(block.facts.computes for block in blocks)


def _is_further(evidence: Evidence) -> bool:
    """Whether its table has other columns than the exercise's main one."""
    assert evidence.trial
    table = kinds(evidence.function).index(Kind.TABLE)
    own, usual = evidence.trial.cases[0].arguments[table], evidence.function.usual_case.arguments[table]
    return bool(own.shape[1] != usual.shape[1])


def _is_settled(evidence: Evidence) -> bool:
    """Whether nothing more could be learnt of the job from another form."""
    trial = evidence.trial
    if trial is None or evidence.needs_other_call:
        return False
    if evidence.is_right or evidence.sure or isinstance(trial.adapter, LoopAdapter):
        return True
    # What it takes from outside its parameters is its own affair.
    indirect = {evidence.function.parameters[k] for k in trial.adapter.indirect}
    return evidence.is_recognised and not (indirect and can_be_a_loop(evidence.function))


def _best_of(examined: list[Evidence]) -> list[Evidence]:
    """Among functions that no name marks, a right one is the function, and the others are something else."""
    return sorted(examined, key=lambda each: (not each.is_right, not each.is_mainly_right, not each.is_recognised))[:1]

"""Watch a hand-in's programs, choose what stands for each of the exercise's functions, and examine it."""

from collections.abc import Iterable, Sequence

from pyport.adapting import claims, followup, loop_claims, looping, names
from pyport.adapting.bench import Bench
from pyport.adapting.calling import examine
from pyport.adapting.claims import Claim
from pyport.adapting.evidence import Candidates, Dossier, Evidence
from pyport.adapting.search import Subject
from pyport.exercise.model import Function
from pyport.handin.code import Definition
from pyport.running.model import Scene

_MOST_VARIANTS, _MOST_UNNAMED = 4, 10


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
        self.bench, self.code, self.exercise = bench, bench.code, bench.exercise
        self.watched = {file: bench.session.watch(file, patient) for file in claims.programs(self.code, self.exercise)}
        self.scenes: dict[Definition, list[Scene]] = {}
        every = (scene for watched in self.watched.values() for scene in watched.scenes)
        for scene in sorted(every, key=lambda scene: scene.caller is None):
            if self._is_own(scene.definition):
                self.scenes.setdefault(scene.definition, []).append(scene)
        self.found: dict[Function, Candidates] = {}
        self.further_loops: list[Evidence] = []  # found on the way, for the function at hand

    def dossier(self, draw: bool) -> Dossier:
        for function in self.exercise.functions:
            self.found[function] = self._candidates(function)
        followup.complete(self.bench, self.found, draw)
        return Dossier(self.exercise, self.code, self.bench.limits, list(self.watched.values()), self.found)

    def _is_own(self, definition: Definition) -> bool:
        return definition.place.file not in self.code.neighbours

    def _candidates(self, function: Function) -> Candidates:
        taken = {each.block for found in self.found.values() for each in (*found.main, *found.variants)}
        free = {definition: scenes for definition, scenes in self.scenes.items() if definition not in taken}
        every = claims.claims(self.code, self.exercise, function, free)
        named = [claim for claim in every if claim.rank is not None]
        named = claims.meant(named, self.code) if function.meaning else named
        is_alone = len(self.exercise.functions) == len(every) == 1
        if is_alone and len(every[0].definition.parameters) == len(function.parameters):
            named = every
        if not function.scored:
            return Candidates([self._examine(function, group[0]) for group in claims.grouped(named, self.code)[:1]])

        groups = claims.grouped([claim for claim in named if not claim.is_variant], self.code)
        main = self._main(function, groups, self._unnamed(function, every, named)) or self._unreadable(function)
        # One that is never run, but takes the name of one that was, is a second version too.
        judged = {claim.identity: claim for claim in (groups[0] if groups else ())}
        second = [c for c in named if c.is_variant or (judged.get(c.identity, c) is not c and c.scenes[-1].names)]
        variants = [self._examine(function, claim) for claim in claims.latest(second)[:_MOST_VARIANTS]]
        variants, self.further_loops = variants + self.further_loops, []
        if not main:
            pattern = function.knowledge.variant_names
            main = sorted(variants, key=lambda each: (names.marked(each.name, pattern), not each.is_recognised))[:1]
        examined = {each.block for each in (*main, *variants)}
        own_names = {names.plain(function.name), *(names.plain(each.name) for each in main)}
        namesakes = (d for d in self.code.definitions if names.plain(d.name) in own_names and self._is_own(d))
        return Candidates(main, [e for e in variants if e not in main], [d for d in namesakes if d not in examined])

    def _unnamed(self, function: Function, every: Sequence[Claim], named: Sequence[Claim]) -> list[Claim]:
        """Those that count only if they behave like the function, likeliest first."""

        def may_be_it(claim: Claim) -> bool:
            name = claim.definition.name
            suggests_another = any(claims.rank(self.exercise, f, [name]) is not None for f in self.exercise.functions)
            has_enough = claim.is_run or len(claim.definition.parameters) >= len(function.parameters) - 2
            return has_enough and not (claim in named or claim.is_variant or suggests_another or names.serves(name))

        likely = filter(may_be_it, every)
        return sorted(likely, key=lambda claim: abs(len(claim.definition.parameters) - len(function.parameters)))

    def _main(self, function: Function, groups: list[list[Claim]], unnamed: list[Claim]) -> list[Evidence]:
        """What the program really runs comes before what only has the name: a function first, and then a loop."""
        named = [self._examine(function, claim) for claim in (groups[0] if groups else ())]
        settled = [each for each in named if _is_settled(each)]
        if settled and (groups[0][0].is_run or function.meaning):  # only ex1 knows its functions by behaviour
            return settled
        run = [self._examine(function, claim, by_name=False) for claim in unnamed[:_MOST_UNNAMED] if claim.is_run]
        if best := _best_of(filter(_is_settled, run)):
            return best
        loops = loop_claims.best_loops(self.bench, function, self.watched.values(), {each.block for each in settled})
        self.further_loops = list(filter(looping.has_other_columns, loops))
        loops = [each for each in loops if each not in self.further_loops]
        # A loop in another program, on another table, may be another piece of work.
        programs = {program for each in settled for program in each.programs}
        if related := [each for each in loops if each.programs & programs or looping.has_the_exercises_data(each)]:
            return related
        if settled or loops:
            return settled or loops
        rest = [self._examine(function, claim) for group in groups[1:4] for claim in group]
        rest += [self._examine(function, c, by_name=False) for c in unnamed[:_MOST_UNNAMED] if not c.is_run]
        recognised = (each for each in (*named, *run, *rest) if each.is_recognised)
        return _best_of(filter(_is_settled, rest)) or _best_of(recognised) or named

    def _unreadable(self, function: Function) -> list[Evidence]:
        """A definition with a syntax error counts only if there is no other."""
        broken = (d for d in self.code.definitions if d.syntax_error and self._is_own(d))
        named = (d for d in broken if claims.rank(self.exercise, function, [d.name]) is not None)
        return [Evidence(function, definition, definition.name, frozenset(self.watched)) for definition in named][:1]

    def _examine(self, function: Function, claim: Claim, by_name: bool = True) -> Evidence:
        earlier = (each for found in self.found.values() for each in found.main)
        siblings = [each.trial.adapter for each in earlier if each.trial and each.is_recognised]
        every = [scene for scenes in self.scenes.values() for scene in scenes]
        watched = self.watched[claim.scenes[0].program]
        return examine(Subject(self.bench, function, claim.scenes, watched, every, siblings, by_name))


def _is_settled(evidence: Evidence) -> bool:
    """Whether nothing more could be learnt of the job from another form."""
    if evidence.trial is None or evidence.needs_other_call:
        return False
    if evidence.is_right or evidence.sure:
        return True
    # What it takes from outside its parameters may be set again inside it, which only its loop would show.
    return evidence.is_recognised and not (evidence.trial.adapter.indirect and looping.can_be_a_loop(evidence.function))


def _best_of(examined: Iterable[Evidence]) -> list[Evidence]:
    """Among functions that no name marks, a right one is the function, and the others are something else."""
    return sorted(examined, key=lambda each: (not each.is_right, not each.is_mainly_right, not each.is_recognised))[:1]

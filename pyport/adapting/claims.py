"""Which programs are worth watching, and which definitions have a claim to stand for a function."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from pyport.adapting import names
from pyport.adapting.portions import Kind, position
from pyport.adapting.recognition import Recognised
from pyport.exercise.model import Exercise, Function
from pyport.handin.code import Code, Definition
from pyport.running.model import Scene

_MOST_PROGRAMS, _MOST_EQUALS = 12, 4


@dataclass(frozen=True, eq=False)
class Claim:
    definition: Definition
    scenes: Sequence[Scene]  # the author's calls, and then the end of a program
    rank: int | None  # of its name, if that suggests the function
    is_variant: bool  # a second version, such as one for several features
    is_run: bool  # on the exercise's data, if the function takes any

    @property
    def file(self) -> str:
        return self.definition.place.file or ""

    @property
    def lacks_its_data(self) -> bool:
        """Whether it is only ever run on a table that was not handed in, for which the exercise's stood in."""
        spoilt = [scene.spoilt_arguments for scene in self.scenes if scene.caller]
        return bool(spoilt) and all(failure and failure.cause == "guessed" for failure in spoilt)

    @property
    def identity(self) -> tuple[str, str, str]:
        """What a later definition must share with it to replace it."""
        return self.file, self.definition.owner, self.definition.name


def programs(code: Code, exercise: Exercise) -> list[str]:
    """Those that name the data or one of the functions. If none names the data, any with code may hold the work."""
    stems = [_stem(name) for name in exercise.data]
    reading: set[str | None] = {file for (file, _), text in code.texts.items() if any(stem in text for stem in stems)}
    suggestive = (
        d for d in code.definitions if any(rank(exercise, f, [d.name]) is not None for f in exercise.functions)
    )
    relevant = reading | {definition.place.file for definition in suggestive}
    others = {block.place.file for block in (*code.definitions, *code.loops) if not reading}

    def remoteness(program: str) -> int:
        return next((k for k, files in enumerate((reading, relevant, others)) if files & {*code.programs[program]}), 3)

    chosen = [program for program in code.programs if remoteness(program) < 3] or list(code.programs)
    return sorted(sorted(chosen, key=remoteness)[:_MOST_PROGRAMS])


def rank(exercise: Exercise, function: Function, called: Iterable[str]) -> int | None:
    """How well the best of a definition's names suggests a function."""
    taken = {names.plain(other.name) for other in exercise.functions if other is not function}
    ranks = (names.function_rank(function, name) for name in called if names.plain(name) not in taken)
    return min((each for each in ranks if each is not None), default=None)


def claims(code: Code, exercise: Exercise, function: Function, scenes: Mapping[Definition, list[Scene]]) -> list[Claim]:
    """One for each definition that is called, or can still be called."""
    knowledge, found = function.knowledge, []
    for definition, own in scenes.items():
        live = [name for scene in own for name in scene.names]
        calls = [scene for scene in own if scene.caller]
        if names.marked(definition.name, knowledge.unrelated_names):
            continue
        if not (calls or live or code.language == "octave" or _is_nested(definition, code)):
            continue
        on_main_data, on_further_data = _data_used(function, calls)
        is_elsewhere = on_further_data or names.marked(_stem(definition.place.file or ""), knowledge.variant_names)
        is_variant = names.marked(definition.name, knowledge.variant_names) or (is_elsewhere and not on_main_data)
        named = rank(exercise, function, [*live, definition.name])
        found.append(Claim(definition, own, named, is_variant, on_main_data or on_further_data))
    return found


def meant(named: Sequence[Claim], code: Code) -> list[Claim]:
    """f_old is no rival to f, and after `f = np.vectorize(f)` the f for single numbers is none either."""
    if any(claim.rank in (names.EXACT, names.RESPELT) for claim in named):
        named = [claim for claim in named if claim.rank != names.MISSPELT]
    wrappers = {c.identity: c for c in named if re.search("vectorize|frompyfunc", code.line(c.definition.place))}
    return [claim for claim in named if wrappers.get(claim.identity, claim) is claim]


def latest(listed: Collection[Claim]) -> list[Claim]:
    """Of those with one name in one file, the last that was run, or else the last."""
    in_order = sorted(listed, key=lambda c: (c.is_run, c.definition.place.cell or 0, c.definition.place.line))
    return list({claim.identity: claim for claim in in_order}.values())


def grouped(listed: Collection[Claim], code: Code) -> list[list[Claim]]:
    """Best first. Nothing but their results can choose within a group."""
    current = latest(listed)
    with_plain_name = {claim.file for claim in current if (claim.rank or 0) <= names.MISSPELT}

    def standing(claim: Claim) -> tuple[int, ...]:
        is_loose = (claim.rank or 0) > names.MISSPELT and claim.file in with_plain_name
        is_used = claim.is_run or any(scene.program != claim.file for scene in claim.scenes)
        is_blank = not claim.definition.facts.computes
        return code.ages.get(claim.file, 0), is_blank, not claim.is_run, claim.lacks_its_data, is_loose, not is_used

    groups: dict[tuple[int, ...], list[Claim]] = {}
    for claim in sorted(current, key=standing):
        groups.setdefault(standing(claim), []).append(claim)
    return [group[:_MOST_EQUALS] for group in groups.values()]


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _is_nested(definition: Definition, code: Code) -> bool:
    return any(other is not definition and other.holds(definition.place) for other in code.definitions)


def _data_used(function: Function, calls: Sequence[Scene]) -> tuple[bool, bool]:
    """Whether it is ever called with the exercise's main data, and with its further, shorter data."""
    if position(function, Kind.TABLE) is None or not calls:
        return bool(calls), False
    found = [each for scene in calls if (each := Recognised(function, scene.values)).is_exercise_data]
    return any(each.is_main_data for each in found), any(not each.is_main_data for each in found)

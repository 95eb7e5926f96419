"""Which of a hand-in's definitions stands for one of the exercise's functions."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from pyport.exercise.model import Function
from pyport.handin.definition import Definition

_MOST_UNNAMED = 8
_SERVING = re.compile(r"(?i)test|plot|draw|show|visual|print")


@dataclass(frozen=True)
class Candidates:
    named: list[list[Definition]]  # best first; nothing but their results can choose within a group
    unnamed: list[Definition]  # these count only if they behave like the function
    rivals: list[Definition]  # those under its own name, however it is spelt


def plain(name: str) -> str:
    return name.lower().replace("_", "")


@lru_cache(maxsize=1024)
def _is_misspelt(name: str, meant: str) -> bool:
    return abs(len(name) - len(meant)) < 5 and SequenceMatcher(None, name, meant).ratio() > 0.87


def _name_rank(function: Function, name: str, taken: set[str]) -> int | None:
    if name == function.name:
        return 0
    if plain(name) == plain(function.name):
        return 1
    if plain(name) in taken or _SERVING.match(name):
        return None
    if _is_misspelt(plain(name), plain(function.name)):
        return 2
    return 3 if function.knowledge.names and re.fullmatch(function.knowledge.names, plain(name)) else None


def _has_its_parameters(function: Function, definition: Definition) -> bool:
    """Five parameters of the usual names mark a function as surely as its own name does."""
    patterns = [function.knowledge.parameters.get(name, "(?!)") for name in function.parameters]
    names = [plain(parameter.name) for parameter in definition.parameters]
    fits = len(names) == len(patterns) >= 5 and not _SERVING.match(definition.name)
    return fits and all(any(re.fullmatch(pattern, name) for name in names) for pattern in patterns)


def candidates(function: Function, definitions: list[Definition], others: list[Function]) -> Candidates:
    taken = {plain(other.name) for other in others if other is not function}
    ranks = {definition: _name_rank(function, definition.name, taken) for definition in definitions}
    ranks |= {d: 4 for d in definitions if ranks[d] is None and _has_its_parameters(function, d)}
    if len(others) == len(definitions) == 1 and ranks[definitions[0]] is None:  # one function on each side
        ranks[definitions[0]] = 5 if len(definitions[0].parameters) == len(function.parameters) else None
    named = [definition for definition in definitions if ranks[definition] is not None]
    claimed = {d for d in definitions for other in others if _name_rank(other, d.name, set()) is not None}

    def is_lesser(text: str) -> bool:
        pattern = function.knowledge.lesser_names
        return bool(pattern and re.search(pattern, plain(text)))

    def standing(definition: Definition) -> tuple[object, ...]:
        lesser_file = is_lesser((definition.place.file or "").rpartition("/")[2].rpartition(".")[0])
        return (
            is_lesser(definition.name),
            lesser_file or definition.is_for_other_data,
            max(ranks[definition] or 0, 1),
            not definition.is_parsed and definition.place.cell is not None,  # such a cell defines nothing
            # Within one file, Python keeps the last.
            any(
                (later.name, later.place.file) == (definition.name, definition.place.file)
                and (later.is_parsed or later.place.cell is None)
                and later.is_for_other_data == definition.is_for_other_data
                for later in named[named.index(definition) + 1 :]
            ),
            definition.age,
            not definition.computes,
            not definition.is_imported,
            not definition.is_called,
        )

    standings = {definition: standing(definition) if len(named) > 1 else () for definition in named[:50]}
    groups = [
        sorted((d for d in standings if standings[d] == level), key=lambda d: ranks[d] or 0)
        for level in sorted(set(standings.values()))
    ]
    enough = [d for d in definitions if d not in claimed and len(d.parameters) >= len(function.parameters) - 2]
    unnamed = sorted(enough, key=lambda d: abs(len(d.parameters) - len(function.parameters)))[:_MOST_UNNAMED]
    return Candidates(groups, unnamed, [d for d in named if not is_lesser(d.name)])

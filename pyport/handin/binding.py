"""Which of a definition's parameters receives each of the exercise's arguments."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice, permutations
from typing import Any

from pyport.exercise.model import Function
from pyport.handin.definition import Definition
from pyport.handin.recognition import plain

_MOST_ORDERS = 12
Derivation = Callable[[Sequence[Any]], Any]


@dataclass(frozen=True)
class Binding:
    parameters: dict[int, str]  # the author's name for each of the exercise's arguments, by position
    variables: dict[int, str]  # arguments that the author keeps in top-level variables
    extras: dict[str, Derivation]  # the author's further parameters
    unset: tuple[int, ...]  # arguments that there is no way to give
    sure: bool  # if not, a failure may be ours
    sizes: dict[str, Derivation] = field(default_factory=dict)  # top-level variables to work out from each case


def bindings(function: Function, definition: Definition) -> list[Binding]:
    """The ways to call a definition, likeliest first: by names, then by order."""
    knowledge = function.knowledge
    count = max(len(case.arguments) for case in function.cases)
    names = [parameter.name for parameter in definition.parameters]
    by_name = _match(function, range(count), names)
    variables = (
        _match(function, [k for k in range(count) if k not in by_name], definition.variables)
        if knowledge.surveyed
        else {}
    )

    spare = [parameter for parameter in definition.parameters if parameter.name not in by_name.values()]
    derived = derivable(function, [parameter.name for parameter in spare if not parameter.optional])
    required = [p.name for p in spare if not p.optional and p.name not in derived]
    optional = [p.name for p in spare if p.optional and not p.keyword_only]
    open_ = [k for k in range(count) if k not in by_name]
    if len(required) < len(open_):
        open_ = [k for k in open_ if k not in variables]
    offered = required + optional[: max(len(open_) - len(required), 0)]

    # Trying other orders is safe only where the exercise's own cases would expose a wrong one.
    orders = _MOST_ORDERS if knowledge.surveyed else 1
    if len(offered) >= len(open_):
        pairings = [
            dict(zip(open_, chosen, strict=True)) for chosen in islice(permutations(offered, len(open_)), orders)
        ]
    else:
        pairings = [
            dict(zip(chosen, offered, strict=True)) for chosen in islice(permutations(open_, len(offered)), orders)
        ]
    if knowledge.surveyed and set(offered) - set(required):
        pairings.append({})
    found = []
    for pairing in pairings:
        parameters = dict(sorted((by_name | pairing).items()))
        kept = {k: name for k, name in variables.items() if k not in parameters}
        guessed = {name: _zero for name in required if name not in parameters.values()}
        unset = tuple(k for k in range(count) if k not in parameters and k not in kept)
        sure = not (guessed or unset or kept or (pairing and knowledge.surveyed))
        # Without data and one thing more to vary, a fixed answer would pass.
        if not unset or (knowledge.surveyed and not {0, 1} & set(unset) and len(unset) < count - 2):
            found.append(Binding(parameters, kept, derived | guessed, unset, sure))
    return found


def derivable(function: Function, names: Collection[str]) -> dict[str, Derivation]:
    """Those of the names, such as m, whose values follow from the arguments."""
    known = function.knowledge.derived.items()
    return {name: derive for name in names for pattern, derive in known if re.fullmatch(pattern, plain(name))}


def _zero(arguments: Sequence[Any]) -> float:
    """What leaves a regulariser, a tolerance or a `verbose` flag without effect."""
    return 0.0


def _match(function: Function, positions: Collection[int], names: Collection[str]) -> dict[int, str]:
    """Pair arguments with names: the same name, the same in another case, then another usual name."""
    found: dict[int, str] = {}
    tests: tuple[Callable[[str, str], object], ...] = (
        lambda ours, theirs: ours == theirs,
        lambda ours, theirs: plain(ours) == plain(theirs),
        lambda ours, theirs: re.fullmatch(function.knowledge.parameters.get(ours, "(?!)"), plain(theirs)),
    )
    for test in tests:
        for position in positions:
            fitting = [n for n in names if n not in found.values() and test(function.parameters[position], n)]
            if position not in found and len(fitting) == 1:
                found[position] = fitting[0]
    return found

"""Which parameter receives which argument, where the program never makes the call."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, permutations

import numpy as np

from pyport.adapting import names
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.portions import Kind, Portion, Slot, kinds, name_of, position
from pyport.adapting.recognition import known_columns
from pyport.exercise.model import Function
from pyport.handin.code import Parameter
from pyport.running.model import Scene, Seen, Setting, Spot

_MOST_ORDERS, _MOST_FUNCTIONS = 120, 6
_ARRAYS = (Kind.TABLE, Kind.COLUMN, Kind.VECTOR, Kind.MATRIX)
NO_EFFECT = np.zeros(())  # for a regulariser, a tolerance or a `verbose` flag


def bindings(
    function: Function, scene: Scene, variables: Mapping[Spot, Seen], others: Sequence[Scene]
) -> list[CallAdapter]:
    """The ways to call a definition, likeliest first. `others` are the functions that could be passed to it."""
    if scene.definition.owner and scene.caller is None and scene.definition.parameters[:1] == (Parameter("cls"),):
        return []
    wanted = [Portion(k) for k in range(len(kinds(function)))]
    found = list(_bindings(function, scene, wanted, variables, others))
    has_its_names = [each.name for each in scene.definition.parameters] == [*function.parameters]
    for k, kind in enumerate(() if has_its_names else kinds(function)):
        if kind is Kind.VECTOR and Kind.TABLE in kinds(function) and function.usual_case.arguments[k].size == 2:
            split = [*wanted[:k], Portion(k, "element", 1), Portion(k, "element", 0), *wanted[k + 1 :]]
            every = _bindings(function, scene, split, variables, others)
            found += (each for each in every if {slot.portion for slot in each.slots if slot.is_parameter} >= {*split})
    # A binding that has to make up a value comes after one that has a use for every parameter.
    found.sort(key=lambda each: sum(setting.value is NO_EFFECT for setting in each.fixed))
    return found[:_MOST_ORDERS]


def _bindings(
    function: Function, scene: Scene, wanted: list[Portion], variables: Mapping[Spot, Seen], others: Sequence[Scene]
) -> Iterator[CallAdapter]:
    definition, has_examples = scene.definition, Kind.TABLE in kinds(function)
    spots = _spots(scene, others)
    parameters = list(spots)
    by_parameter = {parameter.name: spot for parameter, spot in spots.items()}
    called = (
        [p.name for p in parameters if p.name in definition.facts.called and not p.optional] if has_examples else []
    )
    by_name = _matched(function, wanted, [p.name for p in parameters if p.name not in called])
    spare = [p for p in parameters if p.name not in by_name.values() and p.name not in called]
    derived = _derived(function, {p.name: spots[p] for p in spare if not p.optional}, len(parameters) > len(wanted))
    required = [p.name for p in spare if not p.optional and p.name not in derived]
    optional = [p.name for p in spare if p.optional and not p.keyword_only]
    open_ = [portion for portion in wanted if portion not in by_name]
    in_globals = _matched(function, open_, [str(spot[1]) for spot in variables if spot[0] == "global" and not spot[2:]])
    if len(required) < len(open_):
        open_ = [portion for portion in open_ if portion not in in_globals]
    offered = required + optional[: max(len(open_) - len(required), 0)]

    pairings = list(islice(_pairings(function, open_, offered), _MOST_ORDERS if has_examples else 1))
    for pairing in pairings + [{}] * (has_examples and offered != required):
        given = by_name | pairing
        slots = [Slot(by_parameter[name], portion) for portion, name in given.items()]
        slots += [Slot(("global", name), portion) for portion, name in in_globals.items() if portion not in given]
        slots += [value for value in derived.values() if isinstance(value, Slot)]
        slots += _row_counts(function, variables, {slot.spot for slot in slots})
        made_up = [Setting(by_parameter[name], NO_EFFECT, "array") for name in required if name not in given.values()]
        fixed = [*made_up, *(value for value in derived.values() if isinstance(value, Setting))]
        adapter = CallAdapter(
            function, tuple(sorted(slots, key=lambda slot: slot.portion.argument)), scene, tuple(fixed)
        )
        # Where no known mistake can show the right order, Octave's own is taken as meant.
        in_order = function.meaning and [given.get(each) for each in wanted] == [p.name for p in parameters]
        # f(X, degree=6) is no f(X1, X2): an option is seldom the place for an array.
        fills_an_option = any(
            name in optional and kinds(function)[p.argument] in _ARRAYS for p, name in pairing.items()
        )
        is_a_guess = (pairing and len(pairings) > 1 and not in_order) or (function.meaning and fills_an_option)
        adapter = replace(adapter, sure=not (made_up or adapter.indirect or is_a_guess))
        if _is_enough(adapter):
            yield from _with_functions(adapter, called, others)


def _spots(scene: Scene, others: Sequence[Scene]) -> dict[Parameter, Spot]:
    """Its parameters. A method that is never called needs an object, so its constructor's count too."""
    definition = scene.definition
    is_method = bool(definition.owner) and definition.parameters[:1] == (Parameter("self"),)
    spots: dict[Parameter, Spot] = {each: ("argument", each.name) for each in definition.parameters[is_method:]}
    own = {each.name for each in definition.parameters}
    for other in (each.definition for each in others if is_method and not scene.caller):
        if (other.owner, other.name) == (definition.owner, "__init__"):
            spots |= {each: ("constructor", each.name) for each in other.parameters if each.name not in own}
    return spots


def _is_enough(adapter: CallAdapter) -> bool:
    """Without the data and one thing more to vary, a fixed answer would pass."""
    every = kinds(adapter.function)
    lacking = {every[k] for k in adapter.unreached}
    has_data = Kind.TABLE in every and not lacking & {Kind.TABLE, Kind.COLUMN}
    return not lacking or (has_data and len(adapter.unreached) < len(every) - 2 + (Kind.COUNT in every))


def _pairings(function: Function, open_: list[Portion], offered: list[str]) -> Iterator[dict[Portion, str]]:
    """In order first. Arguments of one sort keep their order, since a swap of those could hide a mistake."""
    if len(offered) >= len(open_):
        every = (dict(zip(open_, chosen, strict=True)) for chosen in permutations(offered, len(open_)))
    else:
        every = (dict(zip(chosen, offered, strict=True)) for chosen in permutations(open_, len(offered)))

    def sort_of(portion: Portion) -> object:
        return kinds(function)[portion.argument], portion.cut, portion.element

    for pairing in islice(every, 10 * _MOST_ORDERS):
        placed = [(sort_of(portion), offered.index(pairing[portion])) for portion in open_ if portion in pairing]
        if all(a < b for k, (sort, a) in enumerate(placed) for other, b in placed[k + 1 :] if sort == other):
            yield pairing


def _matched(function: Function, wanted: Sequence[Portion], theirs: Collection[str]) -> dict[Portion, str]:
    """Pair arguments with names: the same name, the same in another case, then another usual name."""
    found: dict[Portion, str] = {}
    for rank in (names.EXACT, names.RESPELT, names.USUAL):
        for portion in wanted:
            ours = name_of(function, portion)
            fitting = [n for n in theirs if n not in found.values() and names.value_rank(function, ours, n) == rank]
            if portion not in found and len(fitting) == 1:
                found[portion] = fitting[0]
    return found


def _derived(function: Function, spare: Mapping[str, Spot], has_more: bool) -> dict[str, Slot | Setting]:
    """Further parameters whose values follow: the number of examples, or a record to add to."""
    sorts = (Kind.TABLE, Kind.MATRIX, Kind.VECTOR) if has_more else (Kind.TABLE,)
    table = next((position(function, kind) for kind in sorts if kind in kinds(function)), None)
    records = [output for output, part in zip(function.outputs, function.parts, strict=True) if part.minor]
    found: dict[str, Slot | Setting] = {}
    for name, spot in spare.items():
        if table is not None and names.counts_rows(name):
            found[name] = Slot(spot, Portion(table, "rows"), holder="whole")
        elif any(names.value_rank(function, record, name) is not None for record in records):
            found[name] = Setting(spot, [], "list")
    return found


def _row_counts(function: Function, variables: Mapping[Spot, Seen], taken: set[Spot]) -> list[Slot]:
    """Top-level variables that hold the number of examples in one of the exercise's data sets."""
    table = position(function, Kind.TABLE)
    if table is None:
        return []
    counts = {len(column) - header for _, column in known_columns(function) for header in (0, 1)}
    numbers = {
        spot: seen.array.item() for spot, seen in variables.items() if spot[0] == "global" and not seen.array.ndim
    }
    if function.meaning:  # its author's data need not be that of the calls
        counts |= {
            len(seen.array) for spot, seen in variables.items() if spot[0] == "argument" and seen.array.ndim == 2
        }
        numbers = {spot: number for spot, number in numbers.items() if names.counts_rows(str(spot[1]))}
    spots = (spot for spot, number in numbers.items() if number in counts and spot not in taken)
    return [Slot(spot, Portion(table, "rows"), as_seen=True) for spot in spots]


def _with_functions(adapter: CallAdapter, called: list[str], others: Sequence[Scene]) -> Iterator[CallAdapter]:
    """Parameters that it calls get the hand-in's own functions, those with the likest names first."""
    if not called or adapter.scene.caller:
        yield adapter
        return

    def likeness(chosen: tuple[Scene, ...]) -> float:
        return sum(names.likeness(name, scene.definition.name) for name, scene in zip(called, chosen, strict=True))

    choices = sorted(islice(permutations(others[:12], len(called)), 200), key=likeness, reverse=True)
    for chosen in choices[:_MOST_FUNCTIONS]:
        passed = [Setting(("argument", name), scene, "array") for name, scene in zip(called, chosen, strict=True)]
        yield replace(adapter, fixed=(*adapter.fixed, *passed))

"""Adapters that follow the author's own call: which argument is which, and how it is held, is there to see."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

from pyport.adapting import portions
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.portions import Kind, Slot, kinds
from pyport.adapting.recognition import Option, Recognised
from pyport.exercise.model import Function
from pyport.handin.code import Block, Code
from pyport.running.model import Scene, Seen, Spot

_MOST_OPTIONS, _MOST_ADAPTERS = 8, 10
_UNREACHED = Option((), 12)


@dataclass(frozen=True)
class Reach:
    """What a block and its helpers mention."""

    names: frozenset[str]
    outer_names: frozenset[str]
    numbers: tuple[float, ...]
    helpers: tuple[Block, ...]

    @classmethod
    def of(cls, code: Code, block: Block, program: str, given: Collection[Block] = ()) -> "Reach":
        """`given` are functions that may be passed to it."""
        files = {*code.programs[program], block.place.file or ""}
        blocks = dict.fromkeys(each for start in (block, *given) for each in code.with_helpers(start, files))
        facts = [each.facts for each in blocks]
        return cls(
            frozenset().union(*(each.names for each in facts)),
            frozenset().union(*(each.outer_names for each in facts)),
            tuple(dict.fromkeys(number for each in facts for number in each.numbers)),
            tuple(blocks)[1:],
        )

    def within(self, values: Mapping[Spot, Seen]) -> dict[Spot, Seen]:
        """Those of the values that it can use. An object may hold much that it never looks at."""

        def is_used(spot: Spot) -> bool:
            reaches_root = spot[0] == "argument" or spot[1] in self.outer_names
            return reaches_root and (spot[1] != "self" or len(spot) < 3 or spot[2] in self.names)

        return {spot: seen for spot, seen in values.items() if is_used(spot)}


def by_value(recognised: Recognised, scene: Scene) -> list[CallAdapter]:
    """The ways to read a call, likeliest first. None leaves out an argument that another finds in a parameter."""
    function = recognised.function
    readings = sorted(combinations(recognised, [_UNREACHED]), key=lambda options: sum(map(_doubt, options)))
    adapters = [_adapter(recognised, scene, options) for options in readings[:200]]
    # Without the data and one thing more to vary, a fixed answer would pass.
    adapters = [
        each for each in adapters if len(each.unreached) <= max(len(kinds(function)) - 3, 0) + _repeats(function)
    ]
    fewest = min((len(each.indirect) for each in adapters), default=0)
    return [each for each in adapters if len(each.indirect) == fewest][:_MOST_ADAPTERS]


def _repeats(function: Function) -> bool:
    """One that takes steps does enough with the data alone."""
    return Kind.COUNT in kinds(function)


def combinations(recognised: Recognised, otherwise: list[Option], skipped: int | None = None) -> Iterator[list[Option]]:
    """An option for each argument, with no spot used twice. `otherwise` are those for an argument that is not there."""
    function = recognised.function
    for table in _best(recognised.of_data(recognised.table)):
        portion = table.slots[0].portion
        columns = [Option((), 0)] if portion.joined is not None else _best(recognised.of_data(recognised.column))
        array = recognised.values[table.slots[0].spot].array
        width = array.size // recognised.rows + (portion.cut == "features") - (portion.joined is not None)
        others = []
        for k, kind in enumerate(kinds(function)):
            if k == skipped:
                continue
            if kind is Kind.VECTOR:
                others.append(_or_else(_best(recognised.of_vector(k, width, portion.cut)), otherwise))
            elif kind in (Kind.NUMBER, Kind.COUNT):
                others.append(_or_else(_best(recognised.of_number(k)), otherwise))
            elif kind not in (Kind.TABLE, Kind.COLUMN):
                others.append(otherwise)
        for options in islice(product([table], columns, *others), 3000):
            spots = [slot.spot for option in options for slot in option.slots]
            if len(spots) == len(set(spots)):
                yield list(options)


def _or_else(options: list[Option], otherwise: list[Option]) -> list[Option]:
    """An argument is not taken to be absent while a variable has its very name."""
    return options if otherwise == [_UNREACHED] and any(o.doubt <= 2 for o in options) else options + otherwise


def _best(options: Iterator[Option]) -> list[Option]:
    return sorted(options, key=_doubt)[:_MOST_OPTIONS]


def _doubt(option: Option) -> int:
    return option.doubt + 3 * any(not slot.is_parameter for slot in option.slots)


def _adapter(recognised: Recognised, scene: Scene, options: list[Option]) -> CallAdapter:
    function = recognised.function
    slots = [slot for option in options for slot in option.slots]
    adapter = CallAdapter(function, tuple(slots), scene)
    slots += _twins(recognised, slots, adapter.indirect)
    counts = (s for s in slots if kinds(function)[s.portion.argument] is Kind.COUNT)
    count = next(((s.portion.argument, float(recognised.values[s.spot].array.item())) for s in counts), None)
    slots += recognised.derived({slot.spot for slot in slots}, count)
    spare = [spot for spot in recognised.values if len(spot) == 2 and spot[0] == "argument"]
    unused = [recognised.values[spot].array for spot in spare if all(spot != slot.spot for slot in slots)]
    is_named = all(option.doubt < 6 for option in options)
    is_plain = not unused or (is_named and all(len(each.ravel()) != recognised.rows for each in unused))
    return replace(adapter, slots=tuple(slots), sure=is_plain and not adapter.indirect)


def _twins(recognised: Recognised, slots: list[Slot], arguments: Collection[int]) -> list[Slot]:
    """The other places outside its parameters where the program keeps the same data."""
    taken = {slot.spot for slot in slots}
    options = (each for k in (recognised.table, recognised.column) if k in arguments for each in recognised.of_data(k))
    certain = (option.slots[0] for option in options if recognised.is_known(option.slots[0].spot))
    return [slot for slot in certain if slot.spot not in taken and not slot.is_parameter]


def with_twins(recognised: Recognised, adapter: CallAdapter) -> CallAdapter | None:
    """For a function that uses all its parameters, and whose helpers read the same data from the top level."""
    twins = _twins(recognised, list(adapter.slots), range(len(kinds(adapter.function))))
    parameters = {slot.spot[1] for slot in adapter.slots if slot.is_parameter and slot.portion.covers}
    if not twins or not parameters <= adapter.block.facts.names:
        return None
    return replace(adapter, slots=(*adapter.slots, *twins), own={})


def own_arguments(adapter: CallAdapter) -> list[Any]:
    """The author's own arguments as Octave would hold them, with the usual values for any that cannot be seen."""
    values = [adapter.scene.values[slot.spot].array for slot in adapter.slots]
    found = portions.arguments_in(adapter.function, adapter.slots, values)
    return [found.get(k, usual) for k, usual in enumerate(adapter.function.usual_case.arguments)]

"""Call a function in Python's own conventions, as far as the meaning of its numbers allows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations, product

import numpy as np

from pyport.adapting import conventions, inferring, names, ranking, readings, spare, splitting
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.portions import Cut, Kind, Slot, kinds, label_counts
from pyport.adapting.search import Subject
from pyport.adapting.trial import Trial
from pyport.exercise.model import Function
from pyport.values.cases import Case, Role

_MOST_CHANGES, _MOST_BINDINGS, _MOST_ORDERS, _MOST_MIXED = 12, 3, 24, 24
Change = dict[int, Cut]  # by argument


def best(subject: Subject, trial: Trial, also: Sequence[Case] = ()) -> Trial:
    """A right way of calling it, or else the likeliest, which may be the given one. `also` are further cases."""
    bench, tried = subject.bench, [trial]
    adapters = (stage for stage in _stages(subject, trial, bool(also)) if not bench.is_spent(trial.adapter))
    for stage, is_usual in adapters:
        trials = [bench.trial(adapter, is_usual) for adapter in stage]
        for each in trials:
            each.cases += also
        trials = [each for each in trials if each.cases]
        bench.run_together([(each, each.cases) for each in trials])
        subject.tried += (ran := [each for each in trials if each.outcomes])
        tried += ran
        if right := next((each for each in ran if splitting.gives_only_right(each)), None):
            return right if sum(right.right()) > sum(trial.right()) else trial
    by_rows = _unrolls_by_rows(subject)
    return min(tried, key=lambda each: (-sum(each.right()), ranking.rank(each)[0], *_nearness(each, by_rows)))


def _unrolls_by_rows(subject: Subject) -> bool:
    """Where no way is right, the text says whose numbers to show: NumPy goes along rows unless it is told otherwise."""
    blocks = (subject.definition, *subject.reach.helpers)
    text = "\n".join(line.partition("#")[0] for block in blocks for line in subject.bench.code.excerpt(block).lines)
    return not re.search(r"['\"][Ff]['\"]|reshape\(.*\)\.T\b", text)


def _nearness(trial: Trial, by_rows: bool) -> tuple[object, ...]:
    """A convention must earn its place: it has to bring the numbers much nearer than Octave's own does."""
    cuts = {slot.portion.cut for slot in trial.adapter.slots}
    is_plain = cuts <= {"whole", "by rows"}
    return (
        -sum(trial.right([case]).count(True) for case in trial.tried),
        ranking.is_a_guess(trial),
        ("by rows" in cuts) != by_rows,
        ranking.error(trial) * (1 if is_plain else 4),
    )


def _stages(subject: Subject, trial: Trial, again: bool) -> Iterator[tuple[list[CallAdapter], bool]]:
    function, is_python = subject.function, subject.bench.code.language == "python"
    ways = inferring.bindings(subject)[:_MOST_BINDINGS]
    if not (ways and is_python):
        return
    # With no numbers from any usual call, another way cannot be hiding a wrong result.
    has_no_numbers = not any(_has_numbers(each) for each in subject.tried if each.is_usual)
    changes: list[Change] = [*([{}] if again else []), *islice(_changes(function), _MOST_CHANGES)]
    ways = [*ways[:1], *_by_likeness(ways[0]), *ways[1:]]
    for way in ways:
        for change in changes if way is ways[0] else [{}, *changes]:
            yield _in_forms(way, change, conventions.usual(way)), True
    if not subject.by_name:
        return
    for way in spare.filled(subject, ways[0]):
        yield [each for change in [{}, *changes[:2]] for each in _in_forms(way, change, conventions.usual(way))], True
    for change in changes[:4]:
        yield _in_forms(ways[0], change, conventions.mixed(ways[0])[:_MOST_MIXED]), False
    if has_no_numbers:
        for change in [{}, *changes[:2]]:
            yield _in_forms(ways[0], change, list(_with_rows(ways[0]))), False
        yield [each for way in _reordered(ways[0]) for each in _in_forms(way, {}, conventions.usual(way))], False


def _has_numbers(trial: Trial) -> bool:
    return bool(trial.seen()) and ranking.error(trial) < np.inf


def _changes(function: Function) -> Iterator[Change]:
    """Each convention alone, then together. Authors count all their positions from 0, or only some."""
    meaning, cases = function.meaning, function.cases_for(Role.SHORT, Role.FULL)
    assert meaning
    indices = sorted(meaning.index_arguments)
    subsets = (chosen for size in range(len(indices), 0, -1) for chosen in combinations(indices, size))
    unrolled = {
        k
        for case in cases
        for k in case.probed.blocks
        if any(readings.is_like(output, case.arguments[k]) for output in case.expected)
    }
    matrices = [k for k, kind in enumerate(kinds(function)) if kind in (Kind.TABLE, Kind.MATRIX)]
    given = {k: [case.arguments[k] for case in cases if k < len(case.arguments)] for k in matrices}
    with_ones = [k for k in matrices if all(v.ndim == 2 and v.shape[1] > 1 and (v[:, 0] == 1).all() for v in given[k])]
    from_zero: list[Change] = [dict.fromkeys(chosen, "from 0") for chosen in islice(subsets, 4)]
    logical = [k for case in cases for k, each in enumerate(case.arguments) if getattr(each, "dtype", None) == np.bool_]
    options: list[list[Change]] = [
        [dict.fromkeys(logical, "numbers")],  # NumPy will not subtract or negate truth values
        [*from_zero, dict.fromkeys(label_counts(function).values(), "indicators")],
        [dict.fromkeys(unrolled, "by rows")],
        [dict.fromkeys(meaning.diagonal_arguments, "diagonal")],
        [dict.fromkeys(with_ones, "features"), dict.fromkeys(meaning.gets_ones & set(matrices), "with ones")],
    ]
    merged = (
        {k: cut for part in parts for k, cut in part.items()}
        for parts in product(*([{}, *filter(None, each)] for each in options))
    )
    yield from sorted(filter(None, merged), key=lambda change: len(set(change.values())))


def _in_forms(way: CallAdapter, change: Change, listed: Sequence[conventions.Convention]) -> list[CallAdapter]:
    def changed(slot: Slot) -> Slot:
        cut = change.get(slot.portion.argument) if slot.portion.cut == "whole" else None
        if cut is None:
            return slot
        slot = replace(slot, portion=replace(slot.portion, cut=cut))
        return replace(slot, holder="whole") if cut == "from 0" else slot

    def with_integers(slot: Slot) -> Slot:
        """NumPy takes only integers as positions, whatever they count from."""
        is_index = way.function.meaning and slot.portion.argument in way.function.meaning.index_arguments
        return replace(slot, holder="whole") if is_index and slot.portion.covers else slot

    forms = [tuple(map(changed, slots)) for slots in listed]
    forms += [tuple(map(with_integers, slots)) for slots in forms]
    if "features" in change.values():  # one feature alone is often a flat array
        forms += [tuple(replace(s, shape="flat") if s.portion.cut == "features" else s for s in each) for each in forms]
    return [replace(way, slots=slots, own={}) for slots in dict.fromkeys(forms)]


def _with_rows(way: CallAdapter) -> Iterator[conventions.Convention]:
    """A row for a column, or a column for a row: in one vector, or in all."""
    slots = conventions.usual(way)[0]
    vectors = [k for k, slot in enumerate(slots) if kinds(way.function)[slot.portion.argument] is Kind.VECTOR]
    for turned in [*([k] for k in vectors), vectors]:
        yield tuple(replace(slot, shape="turned") if k in turned else slot for k, slot in enumerate(slots))


def _orders(way: CallAdapter) -> Iterator[CallAdapter]:
    """With the arguments exchanged among the parameters that no name has matched."""
    parameters = way.function.parameters
    free = [
        k
        for k, slot in enumerate(way.slots)
        if slot.is_parameter and names.plain(str(slot.spot[1])) != names.plain(parameters[slot.portion.argument])
    ]
    for order in islice(permutations(free), 1, 720):
        spots = {k: way.slots[other].spot for k, other in zip(free, order, strict=True)}
        yield replace(way, slots=tuple(replace(s, spot=spots.get(k, s.spot)) for k, s in enumerate(way.slots)))


def _by_likeness(way: CallAdapter) -> list[CallAdapter]:
    """The order that the names suggest, as (pcv, ycv) does for (yval, pval), if it is not the order of position."""

    def likeness(adapter: CallAdapter) -> float:
        pairs = ((str(slot.spot[-1]), way.function.parameters[slot.portion.argument]) for slot in adapter.slots)
        return sum(names.likeness(a, b) + (a[0].lower() == b[0].lower()) / 2 + _abbreviates(a, b) for a, b in pairs)

    likest = max(_orders(way), key=likeness, default=way)
    return [likest] if likeness(likest) > likeness(way) + 0.4 else []


def _abbreviates(short: str, long: str) -> bool:
    """As nm does num_movies."""
    initials = "".join(word[:1] for word in long.split("_"))
    return len(initials) > 1 and names.plain(short).endswith(initials.lower())


def _reordered(way: CallAdapter) -> list[CallAdapter]:
    """Arguments of one sort keep their order, since a swap of those could hide a mistake."""
    places = {parameter.name: k for k, parameter in enumerate(way.block.parameters)}

    def keeps_order(adapter: CallAdapter) -> bool:
        placed = [(kinds(way.function)[s.portion.argument], places.get(str(s.spot[1]), 0)) for s in adapter.slots]
        return all(a < b for (sort, a), (other, b) in combinations(placed, 2) if sort is other)

    return [replace(each, sure=False) for each in islice(filter(keeps_order, _orders(way)), _MOST_ORDERS)]


def afresh(subject: Subject, trial: Trial) -> Trial:
    """If our earlier calls have left a mark on the port, try again with a new process for each way of calling it."""
    bench, first = subject.bench, next((each for each in subject.tried if each.seen()), trial)
    meaning = subject.function.meaning
    if len(subject.tried) < 2 or bench.is_spent(trial.adapter) or not isinstance(first.adapter, CallAdapter):
        return trial
    if not (meaning and meaning.keeps_state):
        repeat = Trial(first.exercise, first.adapter, first.tried[:1], picks=first.picks)
        bench.run(repeat, repeat.cases)
        pairs = zip(first.seen(repeat.cases), repeat.seen(), strict=False)
        if all(repr(old) == repr(new) for (_, old), (_, new) in pairs):
            return trial
    bench.log.append(f"{first.adapter.name} keeps something from call to call, so each way is tried in a new process.")
    tried = []
    for slots in dict.fromkeys([trial.adapter.slots, *conventions.usual(first.adapter)]):
        bench.session.close()
        tried.append(fresh := bench.trial(replace(first.adapter, slots=slots)))
        bench.run(fresh, fresh.cases)
        if all(fresh.right()):
            break
    return min(tried, key=ranking.rank)

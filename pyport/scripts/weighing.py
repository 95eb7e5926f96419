"""What the matches come to: which differences are faults, which is the first, and which results are missing."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from pyport.exercise.script import Numbers
from pyport.guest.narrating import SHOWN
from pyport.scripts import likeness
from pyport.scripts.flow import OPTIMISERS, PINNED, RANDOM, Flow, Key, Value
from pyport.scripts.line_matching import LineMatcher
from pyport.scripts.matching import ABOUT, RELABELLED, ROUNDING, SHARES, SIGNS, Excuse, Match, Matcher
from pyport.values.tolerance import Tolerance

_FAR, _FEW = 0.05, 4
_MEASURING = {"columns", "length", "ndims", "numel", "rows", "size"}


class Comparison:
    def __init__(
        self, original: Flow, port: Flow, positions: Collection[str], tolerance: Tolerance, stopped: bool
    ) -> None:
        self.original, self.port = original, port
        self.explained: Collection[Key] = ()  # what agrees when the port goes on from Octave's optimum
        self.matches = Matcher(original, port, positions, tolerance).match(stopped)
        lines = LineMatcher(original, port, positions, tolerance)
        lines.find_printed(self.matches)
        self.matches |= lines.match()
        self.matches = {value: self.matches[value] for value in original.values if value in self.matches}
        self._of_port = {match.port: match for match in self.matches.values() if match.port and not match.agrees}
        for match in self.matches.values():
            match.excuse = "" if match.agrees else self._excuse(match)

    def _excuse(self, match: Match) -> Excuse:
        value, other = match.original, match.port
        words = value.words | (other.words if other else set())
        before = self.behind(match)
        remarks = {each.remark for each in before}
        if words & RANDOM:
            return "random"
        if other and other.failure:
            return "failure"
        if words & OPTIMISERS or (PINNED in value.words) != (other is not None and PINNED in other.words):
            return "optimiser"
        if ROUNDING in remarks:
            return "rounding"
        if SIGNS in remarks and value.numbers and likeness.size(value.numbers) > 1:
            return "signs"
        if RELABELLED in remarks and value.numbers and likeness.is_whole(value.numbers):
            return "labels"
        return "setting" if any(map(self._is_other_setting, (match, *before))) else ""

    def _is_other_setting(self, match: Match) -> bool:
        """A constant that is set several times marks experiments, and a port may try others."""
        value, other = match.original, match.port
        if match.agrees or value.is_computed or value.parents or not value.numbers:
            return False
        ours = [each for each in self.port.variables if each.name.lower().strip("_") == value.name.lower()]
        theirs = [each for each in self.original.variables if each.name == value.name]
        return bool(ours or other) and max(len(ours), len(theirs)) > 1 and likeness.size(value.numbers) == 1

    def behind(self, match: Match) -> list[Match]:
        """The matches of what either side computed it from."""
        ours = (self._of_port.get(each) for each in (match.port.ancestors if match.port else ()))
        theirs = (self.matches.get(each) for each in match.original.ancestors)
        return [each for each in dict.fromkeys((*ours, *theirs)) if each and each is not match]

    @cached_property
    def results(self) -> list[Match]:
        """What the script is for: what it prints, shows or draws, and what it computes and then leaves alone."""
        used = {
            parent
            for value in self.original.values
            if any(action.sets for action in value.actions) and not value.line
            for parent in value.parents
            if parent.statement is not value.statement
        }
        used |= {parent for value in self.original.lines for parent in value.parents}

        def is_result(value: Value) -> bool:
            if value.line:
                return value.is_computed and not value.is_log
            is_scratch = value in value.ancestors or any(
                value in other.parents for other in self.original.values if other.statement is value.statement
            )
            return value.is_computed and (value.is_displayed or value.is_drawn or not (value in used or is_scratch))

        return [match for value, match in self.matches.items() if is_result(value)]

    @cached_property
    def faults(self) -> list[Match]:
        """The differences that are results or lead to one that differs, in the order in which the port has them."""
        differing = [match for match in self.matches.values() if match.differs]
        lost = [match.original for match in self.results if not match.agrees]

        def does_harm(match: Match) -> bool:
            value = match.original
            if value.own_words and value.own_words <= _MEASURING:
                return False  # a port may count the column of ones, and other data shows in the data itself
            matters = any(value in each.ancestors for each in lost) or (value.is_computed and not _is_whole(match))
            if _lacks_first_row(match):
                return matters and not any(_is_array(each.original) for each in self._exact_heirs(value))
            return matters and _is_same_size(match) and self._lasts(match) and not self._exact_heirs(value)

        harmful = [match for match in differing if match in self.results or does_harm(match)]
        causes = {each for match in harmful for each in self.behind(match) if each.differs and self._may_harm(each)}
        order = {value: k for k, value in enumerate(self.port.values)}
        return sorted({*harmful, *causes}, key=lambda match: order[match.port or match.original])

    def _may_harm(self, match: Match) -> bool:
        return _is_same_size(match) or not self._exact_heirs(match.original)

    def _exact_heirs(self, value: Value) -> list[Match]:
        return [each for each in self.substance if value in each.original.ancestors and ABOUT not in each.remark]

    def roots(self, among: Iterable[Match]) -> list[Match]:
        """Those that follow from no other. Within a loop, where each may feed the other, the first line counts."""
        listed = list(among)
        causes = {match: set(self.behind(match)) & set(listed) for match in listed}
        free = [match for match in listed if all(match in causes[cause] for cause in causes[match])]
        return [match for k, match in enumerate(free) if not causes[match] & set(free[:k])]

    @cached_property
    def doubts(self) -> list[Match]:
        """Differences that may be faults, though no result shows it."""

        def is_doubtful(match: Match) -> bool:
            value = match.original
            if not value.is_computed and _is_array(value) and self._lasts(match):
                # With other data, one number can still agree: the cost at theta = 0 is log 2 for any.
                heirs = (each.original for each in self._exact_heirs(value))
                return _length(value) != _length(match.port) and not any(map(_is_array, heirs))
            if not (value.is_computed and _is_same_size(match) and self._lasts(match)):
                return False
            # Counts and a loop's scratch values often differ between two right programs.
            may_differ = _is_whole(match) or len(value.statement.actions) > 1
            return not (may_differ and self._exact_heirs(value))

        differing = (match for match in self.matches.values() if match.differs and match not in self.faults)
        return [match for match in differing if match in self.results or is_doubtful(match)]

    @cached_property
    def far_apart(self) -> list[Match]:
        """Results that rest on an optimiser, and differ by more than its stopping explains."""

        def is_another_optimum(match: Match) -> bool:
            """A port's own descent may solve another problem, unless the objective that comes with it agrees."""
            value, other = match.original, match.port
            if not (other and other.numbers and value.numbers and _is_array(value)) or other.is_solved:
                return False
            is_as_low = any(each.original.statement is value.statement for each in self.substance)
            is_near = likeness.same(
                other.numbers, value.numbers, Tolerance(_FAR, _FAR * likeness.magnitude(value.numbers))
            )
            return bool(value.own_words & OPTIMISERS) and _is_same_size(match) and not (is_as_low or is_near)

        def is_far(match: Match) -> bool:
            theirs, ours = _worked_out(match.original), _single(match.port)
            return theirs is not None and ours is not None and not _is_near(ours, theirs)

        printed = {parent for value in self.original.lines for parent in value.parents}
        excused = (match for match in self.matches.values() if match.excuse == "optimiser")
        excused = (match for match in excused if match.original.key not in self.explained)
        return [
            m for m in excused if is_another_optimum(m) or ((m in self.results or m.original in printed) and is_far(m))
        ]

    def _lasts(self, match: Match) -> bool:
        value = match.original
        return not any(later.name == value.name and value in later.ancestors for later in self.original.variables)

    @cached_property
    def substance(self) -> list[Match]:
        """What agrees, was computed by both sides, and could not agree by chance."""
        return [
            match
            for value, match in self.matches.items()
            if match.agrees and match.port and value.is_computed and match.port.is_computed and match.remark != ROUNDING
            if value.line or match in self.results or (value.numbers and likeness.is_telling(value.numbers))
        ]

    def missing(self, right: Mapping[str, str], defined: Collection[str]) -> list[Match]:
        """The results that nothing vouches for.

        `right` has the port's name for each function that was judged right, and `defined` all those that it has.
        """
        known: dict[Value, bool] = {}
        # Nothing that follows from an optimiser can be asked for exactly, but a port must do something in its place.
        solved = [match for value, match in self.matches.items() if value.is_solved]
        solves = any(m.port or (m.original.own_words & OPTIMISERS and m.original.calls & set(right)) for m in solved)
        solves |= any(value.is_solved for value in self.port.values)

        def is_rivalled(value: Value) -> bool:
            """Any program has single numbers to spare, so one is a rival only if it comes from the same function."""
            rivals = self._in_place_of(value)
            theirs = {right[name] for name in value.calls}
            return not self.substance or any(_is_array(each) or each.calls & theirs for each in rivals)

        def is_vouched(value: Value) -> bool:
            if value not in known:
                known[value] = False  # within a loop it may be among its own parents
                match = self.matches.get(value)
                is_free = (
                    bool(value.words & RANDOM)
                    or (value.is_solved and solves and self._has_stand_in(value, defined))
                    or (match and match.excuse in ("rounding", "signs", "labels"))
                )
                is_plain = not any(action.computes for action in value.actions) and value.calls <= set(right)
                is_given = is_plain and (not is_rivalled(value) if value.calls else all(map(is_vouched, value.parents)))
                known[value] = bool((match and match.agrees) or is_free or is_given or not value.is_computed)
            return known[value]

        def is_shown(match: Match) -> bool:
            return bool(match.original.line or match.original.is_displayed)

        # Beside what a script prints, a port may leave out the rest, unless it has something else in its place.
        wanted = [
            match
            for match in self.results
            if is_shown(match) or not any(map(is_shown, self.results)) or self._in_place_of(match.original)
        ]
        return [match for match in wanted if not match.differs and not is_vouched(match.original)]

    def _has_stand_in(self, value: Value, defined: Collection[str]) -> bool:
        """Whether the port has something for a value that rests on an optimiser, and so cannot be known exactly."""
        match = self.matches.get(value)
        if (match and match.port) or not (value.numbers or value.line):
            return True
        solved = [each for each in self.port.values if each.is_solved]
        ours = solved or [each for each in self.port.values if each.is_computed]  # it may have a descent of its own
        if (theirs := _worked_out(value)) is not None:
            return any(_is_near(number, theirs) for each in ours for number in _few_numbers(each))
        if value.line:
            return all(self._has_stand_in(each, defined) for each in value.parents if each.is_solved)
        # What a function of the port's only draws is in no variable.
        return value.calls <= set(defined) or any(_size(each) == _size(value) for each in ours)

    def _in_place_of(self, value: Value) -> list[Value]:
        return [each for each in self.spare if _size(each) == _size(value)]

    @cached_property
    def spare(self) -> list[Value]:
        """What the port computes and leaves alone, and the script does not have."""
        used = {parent for value in self.port.values for parent in value.parents if any(a.sets for a in value.actions)}
        paired = {match.port for match in self.matches.values()}
        names = {value.variable for value in paired if value} | {SHOWN}
        left = (value for value in self.port.variables if value not in used and value.variable not in names)
        agreeing = [match.port.numbers for match in self.substance if match.port and match.port.numbers]

        def is_new(value: Value) -> bool:
            return not any(value.numbers and likeness.same(value.numbers, each, Tolerance()) for each in agreeing)

        return [v for v in left if v.is_computed and not v.words & RANDOM and not v.is_solved and is_new(v)]


def _is_same_size(match: Match) -> bool:
    theirs, ours = match.original.numbers, match.port and match.port.numbers
    return not (theirs and ours) or likeness.size(theirs) == likeness.size(ours)


def _lacks_first_row(match: Match) -> bool:
    """As when a file's first line is taken for a header."""
    theirs, ours = match.original.numbers, match.port and match.port.numbers
    if not (theirs and ours) or match.original.is_computed or likeness.is_sample(theirs) or len(theirs.array) < 3:
        return False
    return likeness.same(ours, Numbers(theirs.array[1:].shape, theirs.array[1:]), Tolerance())


def _single(value: Value | None) -> complex | None:
    if value and value.line and len(value.line.numbers) == 1:
        return value.line.numbers[0].value
    return complex(value.numbers.array.item()) if value and value.numbers and value.numbers.array.size == 1 else None


def _worked_out(value: Value) -> complex | None:
    """Its single number, if its own statement computes that and calls no optimiser."""
    is_worked_out = any(action.computes for action in value.actions) and not value.own_words & OPTIMISERS
    return _single(value) if is_worked_out else None


def _few_numbers(value: Value) -> list[complex]:
    """Among many, one would be near anything."""
    if value.line:
        return [number.value for number in value.line.numbers] if len(value.line.numbers) <= _FEW else []
    return [single] if (single := _single(value)) is not None else []


def _is_near(ours: complex, theirs: complex) -> bool:
    return any(abs(ours * factor - theirs) <= _FAR * abs(theirs) for factor in SHARES)


def _size(value: Value) -> int:
    return likeness.size(value.numbers) if value.numbers else 0


def _length(value: Value | None) -> int:
    return max(value.numbers.shape, default=1) if value and value.numbers else 0


def _is_array(value: Value) -> bool:
    return _length(value) > 1


def _is_whole(match: Match) -> bool:
    return bool(match.original.numbers and likeness.is_whole(match.original.numbers))

"""A program's run as values, each with what it was computed from. It has one form for both languages."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from pyport.exercise.script import Numbers
from pyport.guest.narrating import SHOWN
from pyport.result import Place
from pyport.running.model import Failure
from pyport.scripts import printed

_RANDOM = """rand randn randi randperm rande randg randp sprand sprandn normrnd unifrnd exprnd poissrnd binornd mvnrnd
randsample datasample random default_rng RandomState shuffle permutation sample choice randint uniform secrets
train_test_split KMeans toc clock cputime now perf_counter process_time input"""
_OPTIMISERS = """fminunc fmincg fminsearch fminbnd fmincon fsolve fzero sqp qp glpk lsqnonneg lsqnonlin lsqcurvefit
ode45 ode23 ode23s ode15s lsode quad quadgk quadl quadv quadcc integral integral2 dblquad pcg gmres bicgstab
minimize minimize_scalar fmin fmin_bfgs fmin_cg fmin_tnc fmin_ncg fmin_powell fmin_l_bfgs_b fminbound brentq
root_scalar least_squares leastsq curve_fit linprog solve_ivp odeint fit"""
RANDOM = frozenset(_RANDOM.split())  # the clock and the keyboard are no more repeatable
OPTIMISERS = frozenset(_OPTIMISERS.split())  # and other solvers that stop when they are near enough
PINNED = "(pinned)"  # stands in for them among a value's words, once both sides go on from the same optimum
Key = tuple[Place, str]  # of a value, in any run of its program


@dataclass(frozen=True)
class Action:
    """A simple statement, at any depth within a top-level one."""

    place: Place
    sets: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()  # with what the loops and tests around it read
    fields: frozenset[str] = frozenset()  # such as res.x, where that is all that it reads of a variable
    words: frozenset[str] = frozenset()  # the functions that it uses, also through the program's own
    calls: frozenset[str] = frozenset()  # the program's own functions that it names
    computes: bool = False  # it does more than load, pick, arrange or call those
    subtracts: bool = False
    prints: bool = False
    draws: bool = False
    displays: frozenset[str] = frozenset()  # variables that Octave shows for want of a semicolon


@dataclass(frozen=True)
class Statement:
    """One at the top level."""

    place: Place
    last_line: int
    actions: Sequence[Action]
    texts: str = ""  # the strings in it and in its helpers, whose numbers nothing has computed
    counters: frozenset[str] = frozenset()  # of its for loops

    @property
    def sets(self) -> frozenset[str]:
        return frozenset().union(*(action.sets for action in self.actions))

    @property
    def reads(self) -> frozenset[str]:
        return frozenset().union(*(action.reads for action in self.actions))


@dataclass(eq=False)
class Value:
    """A variable after one statement, or a printed line. A handle or a string has no numbers, but passes things on."""

    name: str
    statement: Statement
    actions: Sequence[Action]  # that set or print it
    numbers: Numbers | None = None
    line: printed.Line | None = None
    failure: Failure | None = None  # on which it rests
    parents: list["Value"] = field(default_factory=list)
    ancestors: set["Value"] = field(default_factory=set)
    words: frozenset[str] = frozenset()  # of all that led to it
    is_drawn: bool = False
    is_displayed: bool = False

    @property
    def place(self) -> Place:
        computing = [action for action in self.actions if action.computes or action.calls]
        return (computing or self.actions)[0].place if self.actions else self.statement.place

    @property
    def key(self) -> Key:
        return self.statement.place, self.name

    @property
    def is_solved(self) -> bool:
        """Whether it rests on an optimiser."""
        return bool(self.words & {*OPTIMISERS, PINNED})

    @property
    def variable(self) -> str:
        return self.name.partition(".")[0]

    @property
    def own_words(self) -> frozenset[str]:
        return frozenset().union(*(action.words for action in self.actions))

    @property
    def calls(self) -> frozenset[str]:
        return frozenset().union(*(action.calls for action in self.actions))

    @property
    def is_log(self) -> bool:
        """Whether it is a line that some function printed on its way, as an optimiser does."""
        return self.line is not None and not any(action.prints for action in self.actions)

    @property
    def is_computed(self) -> bool:
        """Whether it is more than a constant, data, or a part of those."""
        return any(action.computes or action.calls for each in (self, *self.ancestors) for action in each.actions)


class Flow:
    """Statements are added in the order in which they ran."""

    def __init__(self, pinned: Collection[Key] = ()) -> None:
        self.pinned = pinned
        self.values: list[Value] = []
        self._costs: dict[Failure, bool] = {}  # whether a statement that it spoilt was to set or print anything
        self._current: dict[str, list[Value]] = {}  # by variable; a struct has several

    @property
    def variables(self) -> list[Value]:
        return [value for value in self.values if value.numbers and value.name not in value.statement.counters]

    @property
    def lines(self) -> list[Value]:
        return [value for value in self.values if value.line]

    @property
    def harmless(self) -> list[Failure]:
        """The failures that cost no number, as those of a figure do."""
        return [failure for failure, costs in self._costs.items() if not costs]

    def add(
        self, statement: Statement, held: Iterable[tuple[str, Numbers]], text: str, failure: Failure | None
    ) -> None:
        new = []
        printing = [action for action in statement.actions if action.prints]
        for name, numbers in held:
            variable = name.partition(".")[0]
            setting = [action for action in statement.actions if variable in action.sets]
            if variable == SHOWN or not self._is_unchanged(name, numbers, bool(setting) and name == variable):
                new.append(Value(name, statement, setting or statement.actions, numbers))
        for variable in statement.sets - {value.variable for value in new}:
            new.append(Value(variable, statement, [action for action in statement.actions if variable in action.sets]))
        if printing or not any(action.displays for action in statement.actions):
            lines = printed.lines(text, statement.texts)
            new += [Value("", statement, printing or statement.actions, line=line) for line in lines]
        self._link(new, statement)
        if failure:
            is_meant = statement.sets or any(action.prints or "print" in action.words for action in statement.actions)
            self._costs[failure] = self._costs.get(failure, False) or bool(is_meant)
        for value in sorted(new, key=lambda value: value.place.line or 0):
            value.failure = failure
            value.words = value.words - OPTIMISERS | {PINNED} if value.key in self.pinned else value.words
            self.values.append(value)
        for variable in {value.variable for value in new} - {"", SHOWN}:
            own = [value for value in new if value.variable == variable]
            names = {value.name for value in own}
            fields = (old for old in self._current.get(variable, ()) if "." in old.name and old.name not in names)
            self._current[variable] = [*own, *fields]
        for action in statement.actions:
            for value in (value for name in action.reads | action.displays for value in self._current.get(name, ())):
                value.is_drawn |= action.draws
                value.is_displayed |= value.variable in action.displays

    def _is_unchanged(self, name: str, numbers: Numbers, is_set: bool) -> bool:
        earlier = (old.numbers for old in self._current.get(name.partition(".")[0], ()) if old.name == name)
        return not is_set and any(
            old and old.shape == numbers.shape and old.array.tobytes() == numbers.array.tobytes() for old in earlier
        )

    def _read(self, name: str, actions: Sequence[Action]) -> list[Value]:
        """Of a record, only the fields that are named."""
        held = self._current.get(name, [])
        named = [{each for each in a.fields if each.startswith(f"{name}.")} for a in actions if name in a.reads]
        fields = set().union(*named)
        return (
            [each for each in held if each.name in fields] if all(named) and fields <= {v.name for v in held} else held
        )

    def _link(self, new: Sequence[Value], statement: Statement) -> None:
        """Within a loop, any statement may come before any other."""
        is_simple = len(statement.actions) == 1
        known: dict[tuple[Action, ...], Value] = {}
        for value in new:
            if twin := known.get(tuple(value.actions)):
                value.parents, value.ancestors, value.words = twin.parents, twin.ancestors, twin.words
                continue
            known[tuple(value.actions)] = value
            actions = list(value.actions)
            for action in actions if not is_simple else ():
                actions += [other for other in statement.actions if other.sets & action.reads and other not in actions]
            read = {name for action in actions for name in action.reads}
            earlier = [parent for name in sorted(read) for parent in self._read(name, actions)]
            beside = [other for other in new if other.variable in read and other is not value and not is_simple]
            value.parents = [*earlier, *beside]
            value.ancestors = set(value.parents).union(*(parent.ancestors for parent in earlier))
            value.words = frozenset().union(*(each.words for each in actions), *(each.words for each in earlier))

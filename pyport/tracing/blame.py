"""Follow the data back from a wrong result, and weigh each line as the place where it first went wrong.

A value with no twin is not wrong for that: a translation has working values of its own. What counts is whether the
original has a value that it was plainly meant to be, whether something right was computed from it, and whether
something that went into it was wrong already.
"""

import math

from pyport.result import Place
from pyport.tracing import odds
from pyport.tracing.inquiry import Inquiry, Suspect
from pyport.tracing.steps import Site, Step
from pyport.tracing.suspects import suspects

# What each sign adds to the logarithm of a suspect's odds. benchmarks/trace_weights.py fits them all together, so a
# sign that overlaps with a stronger one may only temper it.
WEIGHTS = {
    "makes passes of its own": 1.4,
    "makes an alias": 1.3,  # set above the fit: aliases are few among the slips, and common in real ports
    "is another's twin": 1.0,
    "resembles the original's first orphan": 0.8,
    "is the twin of a part only": 0.6,
    "has a function of its own": 0.6,
    "is or feeds the first wrong value": 0.6,
    "guards a line that never ran": 0.6,
    "has no twin": 0.6,
    "has a length of its own": 0.5,
    "is read by the first wrong value": 0.4,
    "has only right inputs": 0.4,
    "is wrong": 0.4,
    "is the first with no twin": 0.4,
    "has a constant of its own": 0.3,
    "raises the error": 0.0,
    "starts afresh": -0.2,
    "leaves its partner": -0.2,
    "is a test": -0.3,
    "has a twin": -0.4,
    "ends up right": -0.4,
    "has only the name of its counterpart": -0.5,
    "is vouched for": -0.6,
    "follows values with no twin": -0.6,
    "lets one line alone run": -0.7,
    "makes the result": -0.7,
    "is vouched for in part": -1.0,
    "is equal but for signs": -1.0,
    "is a loop": -1.1,
    "is only handed on": -1.2,
    "follows a wrong value": -1.2,
    "leads nowhere": -1.5,
    "makes the original's passes": -1.6,
    "matches a line throughout": -1.8,
    "feeds only some wrong results": -2.1,
}
SURELY_WRONG = 0.6
_WORTH_SHOWING = {True: 0.45, False: 0.55}  # how surely wrong a value must be, on the blamed line and after it
_MOST_SUSPECTS = 300
# Functions for which a translation seldom has a use, unless its original calls one of the same family.
_FAMILIES = [
    *("abs absolute fabs norm hypot sqrt std", "round floor ceil fix trunc rint", "radians degrees deg2rad rad2deg pi"),
    "max min maximum minimum amax amin argmax argmin clip sort argsort",
    *("median", "log", "log2", "log10", "exp", "sin", "cos", "tan", "tanh"),
]
_FAMILY_OF = {name: family for family in _FAMILIES for name in family.split()}


class Blame:
    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry
        found = sorted(suspects(inquiry), key=lambda each: each.time)
        self.suspects = found[: _MOST_SUSPECTS - 1] + found[_MOST_SUSPECTS - 1 :][-1:]
        self._bits = {suspect: 1 << position for position, suspect in enumerate(self.suspects)}
        self._behind: dict[Step, int] = {}  # as bits, the suspects on which each step depends
        self._next_behind: dict[Step, int] = {}  # those with no other between
        self._follow_the_data()
        self._add_signs_of_flow()
        self._add_signs_of_text()

    def chances(self) -> dict[Place, float]:
        """For each line, the chance that the fault is there, likeliest first."""
        return odds.chances([(each.step.line.place, each.signs) for each in self.suspects], WEIGHTS)

    def witness(self, place: Place) -> Suspect | None:
        """The first sure sign of a fault on this line: there, in what is computed from it, or else in the result."""
        here = [suspect for suspect in self.suspects if suspect.step.line.covers(place)]
        shown = [each for each in self.suspects if each.evidence and each.wrongness >= _WORTH_SHOWING[each in here]]
        following = [each for each in shown if any(each is own or self.feeds(own, each.step) for own in here)]
        # An alias shows nothing of the original, so the first value that it spoils says more.
        following.sort(key=lambda each: ("makes an alias" in each.signs, self._may_mislead(each, each in here)))
        results = (each for each in shown if "makes the result" in each.signs)
        return next(iter(following), None) or next(results, None)

    def _may_mislead(self, suspect: Suspect, is_here: bool) -> bool:
        """Whether the two values may never have been meant to be equal.

        A translation applies a factor where it likes, so a part of the original's line may hold another multiple of
        its value. And a later value that the original has too is only made at another time.
        """
        evidence = suspect.evidence
        if evidence is None or evidence.kind != "value":
            return False
        if evidence.counterpart.role == "part":
            return self.inquiry.pairing.counterpart(evidence.step).resemblance in ("", "near", "scaled")
        return not is_here and bool(self.inquiry.twins.of(evidence.step)) and "makes the result" not in suspect.signs

    def feeds(self, suspect: Suspect, step: Step) -> bool:
        return bool(self._behind[step] & self._bits[suspect])

    def _follow_the_data(self) -> None:
        own: dict[Step, int] = {}
        for suspect, bit in self._bits.items():
            own[suspect.step] = own.get(suspect.step, 0) | bit
        for step in (*self.inquiry.trace.steps, *(step for step, _ in self.inquiry.symptoms)):
            behind = next_behind = 0
            for each in [*step.inputs, step.governor] if step.governor else step.inputs:
                bits = own.get(each, 0)
                behind |= bits | self._behind.get(each, 0)
                next_behind |= bits | (self._next_behind.get(each, 0) if not bits or self.inquiry.copied(each) else 0)
            self._behind[step], self._next_behind[step] = behind, next_behind

    def _add_signs_of_flow(self) -> None:
        inquiry = self.inquiry
        first_wrong = next((each for each in self.suspects if each.wrongness >= SURELY_WRONG), self.suspects[-1])
        useful = self._useful_sites()
        lacking = [e for e in self.suspects if e.signs.get("has no twin") and e.step not in inquiry.partly_vouched]
        for position, suspect in enumerate(self.suspects):
            step, signs = suspect.step, suspect.signs
            before = [each for each in self.suspects[:position] if each.step.line is not step.line]
            doubtful = (e for e in before if "has no twin" in e.signs and e.step not in inquiry.partly_vouched)
            read = self._next_behind[first_wrong.step] & self._bits[suspect] and first_wrong.step.line is not step.line
            signs["is wrong"] = suspect.wrongness
            signs["follows a wrong value"] = max((each.wrongness for each in before), default=0) ** 2
            signs["follows values with no twin"] = math.log1p(sum(self.feeds(each, step) for each in doubtful))
            signs["has only right inputs"] = not any(map(inquiry.is_doubtful, step.inputs))
            signs["is or feeds the first wrong value"] = step is first_wrong.step or self.feeds(
                suspect, first_wrong.step
            )
            signs["is read by the first wrong value"] = bool(read) and not inquiry.is_right(step)
            signs["is the first with no twin"] = suspect in lacking[:1]
            fed = [step is each or self.feeds(suspect, each) for each, _ in inquiry.symptoms]
            signs["leads nowhere"] = self._is_aside(step, useful) if step.role == "test" else step.site not in useful
            signs["feeds only some wrong results"] = any(fed) and not all(fed)

    def _is_aside(self, test: Step, useful: set[Site]) -> bool:
        """Whether an `if` only decides what is printed or logged."""
        plan, names = self.inquiry.trace.plan, {name for _, name, _ in useful}
        governed = [line for line in plan if line.governor >= 0 and plan[line.governor] is test.line]
        is_flat = test.line.kind == "if" and all(line.kind == "plain" for line in governed)
        return is_flat and not any(
            line.jumps or line.arguments or names & {*line.sets} for line in (test.line, *governed)
        )

    def _useful_sites(self) -> set[Site]:
        """Those that go into a wrong result, or into a test."""
        needed = {step for step, _ in self.inquiry.symptoms}
        needed.update(each for step, _ in self.inquiry.symptoms for each in step.inputs)
        for step in reversed(self.inquiry.trace.steps):
            if step in needed or step.role == "test":
                needed.update(step.inputs)
        return {step.site for step in needed}

    def _add_signs_of_text(self) -> None:
        original, written = self.inquiry.stock.trace.plan, self.inquiry.stock.constants
        usual = {0, 1, 2, *written, *(number - 1 for number in written), *(1 / number for number in written if number)}
        called = {_FAMILY_OF.get(name) for line in original for name in line.calls} | {None}
        for suspect in self.suspects:
            line = suspect.step.line
            suspect.signs["has a function of its own"] = any(_FAMILY_OF.get(name) not in called for name in line.calls)
            suspect.signs["has a constant of its own"] = not usual.issuperset(line.numbers)

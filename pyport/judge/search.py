"""Find the author's way of calling a definition: the one attempt by which it is then judged."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from pyport.exercise.model import Case, Diagnosis, Exercise, Function, Role
from pyport.handin.binding import Binding, derivable
from pyport.handin.conventions import Convention, conventions
from pyport.handin.definition import Contents, Definition
from pyport.judge import diagnosis, failures, ranking
from pyport.judge.attempt import Attempt
from pyport.judge.ranking import Standing
from pyport.sandbox.calls import Call, Failure
from pyport.sandbox.runner import Runner

_MOST_FATAL = 2  # a loop can be endless under a wrong convention only, but each costs seconds
_SHORTLIST = 3
_FROM_FEW_STEPS = {"ZeroDivisionError", "IndexError", "ValueError"}
_PANDAS_WORDS = {"iloc", "loc", "values", "to_numpy", "columns", "as_matrix", "ix"}


class Search:
    def __init__(
        self,
        exercise: Exercise,
        function: Function,
        definition: Definition,
        contents: Contents,
        runner: Runner,
        only: Convention | None,
    ) -> None:
        self.exercise, self.function, self.definition = exercise, function, definition
        self.contents, self.runner = contents, runner
        self.attempts: list[Attempt] = []
        self._only = only  # the author's convention, if it is already known
        self._fatal = 0
        self.long_only = False
        self._diagnoses: dict[tuple[Attempt, int], list[Diagnosis]] = {}
        self._ranks: dict[tuple[Attempt, int], tuple[Any, ...]] = {}

    def cases(self, binding: Binding, *roles: Role) -> list[Case]:
        """The cases of these roles that can be put to a definition which lacks some parameters."""
        cases = [case for case in self.function.cases if case.role in roles]
        if not binding.unset:
            return cases
        usual = next((c for c in self.function.cases if c.role is Role.FULL), self.function.cases[0]).arguments
        return [case for case in cases if all(np.array_equal(case.arguments[k], usual[k]) for k in binding.unset)]

    def deciding(self, binding: Binding) -> list[Case]:
        if self.long_only:
            return [c for c in self.cases(binding, Role.FULL, Role.SPARE) if c.expected[-1].size > 100]
        return self.cases(binding, Role.SHORT, Role.FULL, *[Role.SPARE] * bool(binding.unset))

    def _brief(self, binding: Binding) -> list[Case]:
        deciding = self.deciding(binding)
        return [case for case in deciding if case.role is Role.SHORT] or deciding

    def _probes(self, binding: Binding) -> list[Case]:
        """An exercise that we know has a first case that tells conventions apart. Another may not."""
        return self._brief(binding)[: 1 if self.function.knowledge.surveyed else None]

    def run(self, work: Sequence[tuple[Attempt, list[Case]]]) -> None:
        wanted = [(attempt, case) for attempt, cases in work for case in cases if case not in attempt.outcomes]
        if wanted:
            outcomes = self.runner.run([attempt.call(case, self.runner.limits) for attempt, case in wanted])
            for (attempt, case), outcome in zip(wanted, outcomes, strict=False):
                attempt.record(case, outcome)
            self._fatal += bool(outcomes[-1].failure and outcomes[-1].failure.fatal)

    def complete(self, attempt: Attempt, cases: list[Case]) -> None:
        if not any(failure.fatal for failure in attempt.failures):
            self.run([(attempt, cases)])

    def best(self, bindings: list[Binding], first: Convention | None) -> Attempt:
        """The attempt to judge by, with every deciding case run. `first` is a convention to try early."""
        best = self._settle(bindings, first)
        failed = best.failure(self.deciding(best.binding))
        counting = failed and failed[0].role is Role.SHORT and _FROM_FEW_STEPS & {*failed[1].types}
        if counting and self.cases(best.binding, Role.SPARE):
            # Printing every num_iters // 100 steps, or reading J_history[100], fails only on our short cases.
            self.long_only, retry = True, best.afresh(best.old_numpy)
            self.complete(retry, self.deciding(retry.binding))
            if not retry.failure(self.deciding(retry.binding)):
                return retry
            self.long_only = False
        return best

    def is_right_given_its_sizes(self, attempt: Attempt) -> bool:
        """Whether it is right once top-level variables such as m are made to fit our data."""
        sizes = derivable(self.function, self.definition.variables)
        retry = replace(attempt.afresh(None), binding=replace(attempt.binding, sizes=sizes))
        self.complete(retry, self._brief(retry.binding) if sizes else [])
        return retry.mainly_right(self._brief(retry.binding))

    def own_call_works(self) -> bool:
        """Whether the author's own call runs, with whatever arguments the author gives it."""
        program = self.definition.own_call()
        if program is None:
            return False
        (outcome,) = self.runner.run([Call(program, [], self.runner.limits.seconds, 10)])
        return not (outcome.failure or any("ImportError" not in failure.types for failure in outcome.load_failures))

    def _settle(self, bindings: list[Binding], first: Convention | None) -> Attempt:
        best = self._explore(bindings, first)
        if best is None:
            self._retry_with_old_numpy()
            shortlist = sorted(self.attempts, key=self.rank)[:_SHORTLIST]
            for attempt in shortlist:
                self.complete(attempt, self._brief(attempt.binding))
            best = min(shortlist, key=self.rank)
        self.complete(best, self.deciding(best.binding))
        return best

    def _explore(self, bindings: list[Binding], first: Convention | None) -> Attempt | None:
        tried: set[Convention] = set()
        for stage in self._stages(first):
            fresh = [convention for convention in stage if convention not in tried]
            tried.update(fresh)
            attempts = [Attempt(self.exercise, self.function, self.definition, b, c) for b in bindings for c in fresh]
            self.run([(attempt, self._probes(attempt.binding)) for attempt in attempts])
            self.attempts += [attempt for attempt in attempts if attempt.outcomes]
            for attempt in sorted(attempts, key=lambda a: -sum(a.right(self._probes(a.binding)))):
                if attempt.mainly_right(self._probes(attempt.binding)):
                    brief = self._brief(attempt.binding)
                    self.complete(attempt, brief)
                    if all(attempt.right(brief)) or (attempt.mainly_right(brief) and self._accounted(attempt)):
                        return attempt
            if self._fatal >= _MOST_FATAL:
                break
        return None

    def _accounted(self, attempt: Attempt) -> bool:
        """Whether its minor outputs are wrong in a way that no other convention would mend."""
        return any(found.telling for found in self.diagnoses(attempt))

    def _stages(self, first: Convention | None) -> Iterator[list[Convention]]:
        options = conventions(self.function)
        if self._only:
            yield [self._only]
            return
        yield options.usual[:1]
        if not self.definition.is_python:
            return
        yield from ([convention] for convention in (*[first] * bool(first), *options.usual) if convention)
        if self._is_wrong_in_any_shape():
            return
        yield options.mixed
        # np.matrix makes * a matrix product, and lists make [:] a copy: under either, a real mistake could
        # pass. So they need a sign that the author uses them, or that the function is not meant for arrays.
        standing = min(map(self.rank, self.attempts))[0]
        unfit = self.function.knowledge.surveyed and standing > Standing.EXPLAINED
        if self._mentions(r"(?:\.|\bas|= *)mat(rix)? *\(") or (unfit and not self.definition.is_called):
            yield options.held["matrix"]
        errors = [failure for attempt in self.attempts[:2] for failure in attempt.failures]
        tabular = any(map(failures.is_wrong_container, errors)) or (errors and self.contents.uses_pandas)
        if _PANDAS_WORDS & set(self.definition.needs) or (unfit and tabular):
            yield options.held["pandas"]
        names = self.attempts[0].binding.parameters.values()
        if unfit or self._mentions(rf"(?m)^\w*({'|'.join(names)})\w* *= *\["):
            yield options.held["list"]

    def _is_wrong_in_any_shape(self) -> bool:
        """Whether one known mistake shows with columns and flat vectors alike, so that no layout is at fault."""
        first, *others = (attempt for attempt in self.attempts if attempt.is_usual)
        if not (others and self.function.knowledge.surveyed and self.rank(first)[0] == Standing.EXPLAINED):
            return False
        probes = self._probes(first.binding)
        mains = [outputs[0] for attempt in (first, *others) for _, outputs in attempt.seen(probes)]
        alike = len(mains) > len(others) and all(first.agrees(main, mains[0]) for main in mains)
        return alike and all(each.telling for each in self.diagnoses(first))

    def _mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.contents.text))

    def _retry_with_old_numpy(self) -> None:
        """Put a retry in the place of each attempt that may have failed only because NumPy is new."""
        stuck = [attempt for attempt in self.attempts if _failure_of_age(attempt)]
        retries = [attempt.afresh(old_numpy=_failure_of_age(attempt)) for attempt in stuck]
        self.run([(retry, self._probes(retry.binding)) for retry in retries])
        for attempt, retry in zip(stuck, retries, strict=True):
            if retry.outcomes and not _failure_of_age(retry):
                self.attempts[self.attempts.index(attempt)] = retry

    def diagnoses(self, attempt: Attempt, with_reruns: bool = False) -> list[Diagnosis]:
        deciding, knowledge = self.deciding(attempt.binding), self.function.knowledge
        seen = attempt.seen(deciding)
        key = attempt, len(seen)
        if key not in self._diagnoses:
            self._diagnoses[key] = knowledge.diagnose(seen, attempt.agrees) if seen else []
        found = self._diagnoses[key]
        if found or knowledge.complete or not seen:
            return found
        rerun = (lambda case, arguments: self.rerun(attempt, case, arguments)) if with_reruns else None
        return diagnosis.diagnose(self.function.outputs, seen, attempt.agrees, rerun)

    def rerun(self, attempt: Attempt, case: Case, arguments: tuple[Any, ...]) -> Sequence[Any] | None:
        """The outputs for other arguments, outside the record."""
        if self._fatal >= _MOST_FATAL:
            return None
        changed, spare = replace(case, arguments=arguments), attempt.afresh(attempt.old_numpy)
        self.run([(spare, [changed])])
        return next((outputs for _, outputs in spare.seen([changed])), None)

    def rank(self, attempt: Attempt) -> tuple[Any, ...]:
        """Lower is likelier to be how the author calls it."""
        key = attempt, len(attempt.outcomes)
        if key not in self._ranks:
            ran = [case for case in self.deciding(attempt.binding) if case in attempt.outcomes]
            # Diagnosis takes time, and cannot lift an attempt above an earlier usual one that is explained.
            earlier = takewhile(lambda other: other is not attempt, self.attempts[:3])
            beaten = any(
                other.is_usual and not other.old_numpy and self.rank(other)[0] <= Standing.EXPLAINED
                for other in earlier
            )
            self._ranks[key] = ranking.rank(attempt, ran, list if beaten else lambda: self.diagnoses(attempt))
        return self._ranks[key]


def _failure_of_age(attempt: Attempt) -> Failure | None:
    return next(filter(failures.can_be_imitated, attempt.failures), None)

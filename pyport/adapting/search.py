"""Try ways of calling one definition until one is right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pyport.adapting import names, ranking
from pyport.adapting.adapter import Adapter
from pyport.adapting.bench import Bench, with_values
from pyport.adapting.portions import Kind, kinds, position
from pyport.adapting.seen import Reach
from pyport.adapting.trial import Trial
from pyport.exercise.model import Function
from pyport.handin.code import Definition
from pyport.running.model import Scene, Watched
from pyport.values.cases import Case, Role

_SHORTLIST = 3
_SOME_STEPS, _MOST_STEPS = 120, 10_000


@dataclass
class Subject:
    """A definition, as a candidate for one function."""

    bench: Bench
    function: Function
    scenes: Sequence[Scene]  # the author's calls, and then the end of a program
    watched: Watched
    seen_anywhere: Sequence[Scene]  # in any of the hand-in's programs
    siblings: Sequence[Adapter]  # those that have served for the exercise's other functions
    by_name: bool  # whether its name marks it as the function; if not, only likely ways of calling it are tried
    tried: list[Trial] = field(default_factory=list)

    @property
    def definition(self) -> Definition:
        return self.scenes[0].definition

    @property
    def has_examples(self) -> bool:
        return Kind.TABLE in kinds(self.function)

    @cached_property
    def others(self) -> list[Scene]:
        """The program's other functions."""
        left = (scene for scene in self.watched.scenes if scene.names and not scene.caller)
        return [s for s in left if s.definition is not self.definition and not names.serves(s.definition.name)]

    @cached_property
    def reach(self) -> Reach:
        takes_functions = any(
            parameter.name in self.definition.facts.called for parameter in self.definition.parameters
        )
        given = [scene.definition for scene in self.others if takes_functions]
        return Reach.of(self.bench.code, self.definition, self.watched.program, given)

    def best(self, stages: Iterable[list[Trial]], only_if_right: bool = False) -> Trial:
        """The first trial that is right, or else the likeliest, with all its cases run. Each stage is one batch.

        If it is wanted `only_if_right`, one that has failed a case is put to no more.
        """
        bench = self.bench
        tried: list[Trial] = []
        for stage in stages:
            if tried and bench.is_spent(tried[0].adapter):
                break
            bench.run_together([(trial, self._probes(trial)) for trial in stage], as_guesses=not self.by_name)
            ran = [trial for trial in stage if trial.outcomes]
            tried += ran
            self.tried += ran
            for trial in sorted(ran, key=lambda trial: -sum(trial.right(self._probes(trial)))):
                if trial.mainly_right(self._probes(trial)):
                    bench.run(trial, trial.cases)
                    # No other convention would mend a known mistake in a minor output.
                    if trial.mainly_right() and (all(trial.right()) or any(d.distinctive for d in trial.diagnoses)):
                        return trial
        shortlist = sorted(tried, key=ranking.rank)[:_SHORTLIST]
        for trial in shortlist:
            if not (only_if_right or bench.is_spent(trial.adapter)):
                bench.run(trial, trial.cases)
        return min(shortlist, key=ranking.rank)

    def _probes(self, trial: Trial) -> list[Case]:
        """With a table of examples, one case tells conventions apart. Otherwise it may take all."""
        return trial.cases[: 1 if self.has_examples else None]

    def in_long_runs(self, trial: Trial, arguments: Sequence[Any]) -> Trial | None:
        """Printing every num_iters // 100 steps, or reading J_history[100], fails only on our short cases."""
        count, failed = position(self.function, Kind.COUNT), trial.failure()
        if count is None or failed is None or failed[0].role is not Role.SHORT:
            return None
        if failed[1].cause not in ("misfit", "raised"):
            return None
        own = np.clip(arguments[count], self.function.usual_case.arguments[count], _MOST_STEPS)
        for steps in (np.minimum(own, _SOME_STEPS), own):
            cases = with_values(self.function, trial.cases, {count: steps})
            if len(cases) < 2:
                return None
            longer = Trial(trial.exercise, trial.adapter, cases, trial.is_usual, trial.later)
            self.bench.run(longer, cases[:1])
            if not longer.failure():
                return longer
        return None

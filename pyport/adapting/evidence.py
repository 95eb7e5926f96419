"""All that running a hand-in showed. The verdict is made from this alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pyport.adapting import ranking
from pyport.adapting.trial import Trial
from pyport.exercise.model import Exercise, Function, Varied
from pyport.handin.code import Block, Code, Definition
from pyport.result import Place
from pyport.running.model import Failure, Watched
from pyport.sandbox.limits import Limits
from pyport.values.cases import Case, Diagnosis


@dataclass(eq=False)
class Evidence:
    """On one function or loop, as a candidate for one of the exercise's functions."""

    function: Function
    block: Block
    name: str
    programs: frozenset[str]
    trial: Trial | None = None  # the one to judge by; none if it could not be called at all
    tried: list[Trial] = field(default_factory=list)
    own_run: Case | None = None  # the case, among the trial's, that is the author's own
    right_otherwise: Trial | None = None  # where only the author's own arguments make it wrong
    misused: tuple[Place, str] | None = None  # a call that spoils the data of a right function, and how
    mixed_up: tuple[Place, str] | None = None  # a call that takes two of its results for each other, and how
    stray_runs: list[Trial] = field(default_factory=list)  # own runs that were wrong, though another was right
    helpers: Sequence[Block] = ()  # the functions that it calls, directly or through one another
    spoilt: Failure | None = None  # an earlier failure on which it depends
    needs_other_call: bool = False  # it may be right, but only when called in a way that nothing shows
    sure: bool = True  # that it is meant as this function, and was called as it is meant
    experiments: list[Diagnosis] = field(default_factory=list)  # found by calling it with changed arguments
    varied: Case | None = None  # the case, among the trial's, that shows what the given ones hide
    doubtful: Varied | None = None  # one on which it differs, but which cannot decide
    unrefused: Case | None = None  # a call that Octave refuses, and it does not
    with_integers: Trial | None = None  # if it fails for integer arrays
    optimum_in_doubt: bool = False  # all that differs could come from how an optimiser stops
    left_to_nobody: str = ""  # a step that we took for it, though nothing shows that its author does

    @property
    def diagnoses(self) -> list[Diagnosis]:
        return self.experiments or (self.trial.diagnoses if self.trial else [])

    @property
    def is_recognised(self) -> bool:
        return self.right_otherwise is not None or (self.trial is not None and ranking.is_recognised(self.trial))

    @property
    def is_right(self) -> bool:
        return self.trial is not None and all(self.trial.right())

    @property
    def is_mainly_right(self) -> bool:
        return self.trial is not None and self.trial.mainly_right()


@dataclass
class Candidates:
    """What a hand-in has for one of the exercise's functions."""

    main: list[Evidence] = field(default_factory=list)  # with equal claims
    variants: list[Evidence] = field(default_factory=list)  # second versions, such as those for several features
    rivals: list[Definition] = field(default_factory=list)  # under the same name, with a lesser claim


@dataclass
class Dossier:
    exercise: Exercise
    code: Code
    limits: Limits
    watched: Sequence[Watched]
    candidates: dict[Function, Candidates]

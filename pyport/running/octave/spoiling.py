"""Which of a script's variables rest on a failure, followed by name from statement to statement."""

import re
from collections.abc import Iterable

from pyport.bridge import lexer
from pyport.handin.octave_facts import declared_globals
from pyport.handin.octave_source import anonymous_parameters, simple_statements, stem_of
from pyport.running.model import Failure
from pyport.running.octave.program import Program, Step


def _gravest(failures: Iterable[Failure | None]) -> Failure | None:
    """The first, but a loop that was cut comes after any other."""
    return min(filter(None, failures), key=lambda failure: failure.cause == "cut", default=None)


class Spoiling:
    def __init__(self, program: Program) -> None:
        self.variables: dict[str, Failure] = {}
        self.current: Failure | None = None  # on which the running statement depends, so far
        self._program = program
        self._globals = {name for source in program.sources for name in declared_globals(source.statements)}
        self._sets: set[str] = set()
        self._loads = False
        self._failed_load: Failure | None = None  # nobody knows which variables it would have set

    def begin(self, step: Step) -> None:
        self._sets, self._loads = set(), False
        reads: list[str] = []
        for statement in simple_statements(step.node):
            own = anonymous_parameters(statement) or ()
            reads += [name for name in statement.reads if name not in self._sets and name not in own]
            self._sets.update(statement.sets if statement.keyword != "global" or statement.assignment else ())
            if statement.tokens[0].text == "load":
                self._loads = True
                files = (lexer.text_of(token) for token in statement.tokens if token.kind in ("string", "word"))
                self._sets.update(re.sub(r"\W", "_", stem_of(file)) for file in files)
        if self._globals and not self._program.named.keys().isdisjoint(reads):
            # The hand-in's functions may read and set any global.
            reads += sorted(self._globals)
            self._sets |= self._globals
        self.current = _gravest(map(self.variables.get, reads))
        self._spread()

    def add(self, failure: Failure) -> None:
        """Something went wrong in the running statement."""
        earlier = self._failed_load if failure.cause == "undefined" else None
        self.current = _gravest([self.current, earlier, failure])
        if self._loads and failure.cause != "guessed":
            self._failed_load = failure
        self._spread()

    def _spread(self) -> None:
        for name in self._sets:
            if self.current:
                self.variables[name] = self.current
            else:
                self.variables.pop(name, None)

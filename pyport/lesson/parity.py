"""Our port against Octave, function by function."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyport import port
from pyport.bridge.locate import OctaveNotFound, find_octave
from pyport.bridge.session import Octave
from pyport.exercise import answers
from pyport.exercise.model import Exercise
from pyport.exercises.ex1.definition import parity_exercise
from pyport.report.text import aligned
from pyport.result import FORMAT
from pyport.values.comparison import agrees, worst_error
from pyport.values.tolerance import Tolerance

# Each BLAS adds in its own order. pinv magnifies that by the condition number of X'X, about 500 on ex1.
TOLERANCE = Tolerance(rtol=1e-12, atol=0)


@dataclass(frozen=True)
class Row:
    function: str
    output: str
    octave_shape: tuple[int, ...]
    python_shape: tuple[int, ...]
    worst_difference: float | None  # relative; None when the shapes differ
    agrees: bool


@dataclass(frozen=True)
class Parity:
    rows: list[Row]
    answered_by: str

    @property
    def passed(self) -> bool:
        return all(row.agrees for row in self.rows)

    def to_json(self) -> dict[str, Any]:
        rows = [vars(row) for row in self.rows]
        return {"format": FORMAT, "passed": self.passed, "answered_by": self.answered_by, "rows": rows}

    def __str__(self) -> str:
        table = [("function", "output", "Octave", "Python", "worst difference", "verdict")] + [
            (
                row.function,
                row.output,
                "x".join(map(str, row.octave_shape)),
                str(row.python_shape or "float"),
                "-" if row.worst_difference is None else f"{row.worst_difference:.1e}",
                "same" if row.agrees else "DIFFERENT",
            )
            for row in self.rows
        ]
        verdict = "matches" if self.passed else "does NOT match"
        return f"{aligned(table)}\n\nThe port {verdict} {self.answered_by}, within {TOLERANCE.rtol:g} relative."


def octave_answers() -> Exercise:
    """From a live Octave when there is one, and otherwise from the recording."""
    exercise = parity_exercise()
    if find_octave():
        with Octave() as octave:
            return answers.answered(exercise, answers.ask(exercise, octave.replies), "live")
    if recorded := answers.load(exercise, exercise.answers_file):
        return recorded
    raise OctaveNotFound("The .m files or the data have changed since their answers were recorded.")


def parity() -> Parity:
    """Run every function of the port on the course's data, and compare each output with Octave's."""
    exercise = octave_answers()
    rows = []
    for function in exercise.functions:
        (case,) = function.cases
        returned = getattr(port, function.name)(*case.arguments)
        outputs = returned if isinstance(returned, tuple) else (returned,)
        for name, output, expected in zip(function.outputs, outputs, case.expected, strict=True):
            actual = np.atleast_2d(output)
            worst = worst_error(actual, expected) if (np.shape(output) or (1, 1)) == expected.shape else None
            same = worst is not None and agrees(actual, expected, TOLERANCE)
            rows.append(Row(function.name, name, expected.shape, np.shape(output), worst, same))
    return Parity(rows, exercise.answered_by)

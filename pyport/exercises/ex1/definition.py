"""ex1's folder, joined with what is known of its real ports."""

from dataclasses import replace
from pathlib import Path

from pyport.bridge import mfile
from pyport.exercise.folder import read_exercise
from pyport.exercise.model import Exercise, Function, signature_of
from pyport.exercises.ex1.habits import Cost, Descent, NormalEquation, Normalization
from pyport.resources import DATA, ORIGINALS
from pyport.values.cases import Case

_FOLDER = Path(__file__).parent
_PARITY_SETUP = """
cities = load('ex1data1.txt'); X = [ones(97, 1), cities(:, 1)]; y = cities(:, 2); zero = [0; 0];
houses = load('ex1data2.txt'); X3 = [ones(47, 1), featureNormalize(houses(:, 1:2))]; y3 = houses(:, 3);
"""


def ex1_exercise() -> Exercise:
    """What `check` and `grade` ask of a hand-in."""
    return with_knowledge(replace(read_exercise(_FOLDER, ORIGINALS, DATA), built_in=True))


def with_knowledge(exercise: Exercise) -> Exercise:
    """For ex1 itself, and for its handout."""
    known = zip(exercise.functions, (Cost(), Descent(), Normalization(), NormalEquation()), strict=True)
    return replace(
        exercise, functions=tuple(replace(function, knowledge=each, meaning=None) for function, each in known)
    )


def parity_exercise() -> Exercise:
    """What `pyport parity` asks of our own port: every function, on the course's data."""
    sources = mfile.read_folder(ORIGINALS)
    calls = {
        "computeCost": "X, y, [-1; 2]",
        "computeGradient": "X, y, [-1; 2]",
        "gradientDescent": "X, y, zero, 0.01, 1500",
        "gradientDescentTol": "X, y, zero, 0.02, 1e-3, 10000",
        "normalEqn": "X, y",
        "featureNormalize": "houses(:, 1:2)",
    }
    signatures = [signature_of(sources, name) for name in calls]
    functions = tuple(Function(s.name, s.parameters, s.outputs, (), (Case(calls[s.name], s.name),)) for s in signatures)
    data = {name: (DATA / name).read_bytes() for name in ("ex1data1.txt", "ex1data2.txt")}
    recorded = _FOLDER / "recorded-parity.json"
    return Exercise("ex1", mfile.needed(sources, calls), data, _PARITY_SETUP, functions, answers_file=recorded)

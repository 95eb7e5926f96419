"""The functions and cases of ex1."""

from pathlib import Path

from pyport.bridge import mfile
from pyport.exercise.ex1.habits import Cost, Descent, NormalEquation, Normalization
from pyport.exercise.model import Absence, Case, Exercise, Function, Knowledge, Part, Role, signature_of
from pyport.resources import DATA, ORIGINALS

_DATA = """
cities = load('ex1data1.txt'); X = [ones(97, 1), cities(:, 1)]; y = cities(:, 2); zero = [0; 0];
houses = load('ex1data2.txt'); X3 = [ones(47, 1), featureNormalize(houses(:, 1:2))]; y3 = houses(:, 3);
"""
# Drawn at random, so that --seed can draw them again, but rounded, so that a message can quote them.
_VARIATIONS = """
start = [-1; 0.5] + round(100 * rand(2, 1)) / 100 .* [-2; 0.4];
y2 = round(1e4 * (2 + 0.8 * cities(:, 1) + 4 * rand(97, 1))) / 1e4;
alpha2 = round(120 + 80 * rand()) / 1e4;
steps2 = 21 + floor(20 * rand());
X2 = [ones(97, 1), round(1e4 * (4 + 8 * rand(97, 1))) / 1e4];
"""


def _short(source: str, label: str) -> Case:
    return Case(source, label, Role.SHORT)


_COST_CASES = (
    _short("X, y2, start", "ex1's X with another y and theta"),
    _short("X, y, zero", "ex1's data at theta = [0; 0]"),
    _short("X, y, [-1; 2]", "ex1's data at theta = [-1; 2]"),
    _short("X, y2, zero", "ex1's X with another y, at theta = [0; 0]"),
    _short("X2, y, [-1; 2]", "other populations, at theta = [-1; 2]"),
    Case("X(1:31, :), y(1:31), start", "another number of rows", Role.EXTRA),
    Case("[X, y2], y, [start; 0.5]", "another number of columns", Role.EXTRA),
)
# No short case has under 10 steps, because ports that print their progress divide by num_iters // 10.
_DESCENT_CASES = (
    _short("X, y2, start, alpha2, 11", "ex1's X with another y, start and alpha, 11 steps"),
    _short("X, y, zero, 0.01, 10", "ex1's data from theta = [0; 0] with alpha 0.01, 10 steps"),
    _short("X, y, start, 0.01, 10", "ex1's data from another start, 10 steps"),
    _short("X2, y, zero, 0.01, steps2", "other populations, and another number of steps"),
    Case("X, y, zero, 0.01, 1500", "ex1's data from theta = [0; 0] with alpha 0.01, 1,500 steps"),
    Case("X, y2, zero, 0.01, 1500", "ex1's X with another y, 1,500 steps", Role.SPARE),
    Case("X, y, start, 0.01, 1500", "ex1's data from another start, 1,500 steps", Role.SPARE),
    Case("X, y, zero, alpha2, 1500", "ex1's data with another alpha, 1,500 steps", Role.SPARE),
    Case("X, y, zero, 0.01, 1600", "ex1's data from theta = [0; 0], 1,600 steps", Role.SPARE),
    Case("X, y2, zero, 0.01, 12", "ex1's X with another y, 12 steps", Role.SPARE),
    Case("X(1:31, :), y(1:31), zero, 0.01, 10", "another number of rows", Role.EXTRA),
    Case("X, y, [-3.8957; 1.19303], 0.01, 10", "a start where the cost hardly falls", Role.EXTRA, note="stops-early"),
    Case("[X, y2], y, [0; 0; 0], 0.001, 10", "another number of columns", Role.EXTRA),
    *(
        Case(f"X, y, zero, 0.01, {steps}", f"ex1's data from theta = [0; 0], {count}", Role.DRAWN)
        for steps, count in ((1, "1 step"), (2, "2 steps"), (5, "5 steps"), (100, "100 steps"), (400, "400 steps"))
    ),
)


def ex1_exercise() -> Exercise:
    """What `check` and `grade` ask of a hand-in."""
    sources = mfile.read_folder(ORIGINALS)

    def function(name: str, cases: tuple[Case, ...], knowledge: Knowledge, absence: Absence, *parts: Part) -> Function:
        signature = signature_of(sources, name)
        parts = parts or tuple(Part(output, 0) for output in signature.outputs)
        return Function(name, signature.parameters, signature.outputs, parts, cases, absence, knowledge)

    descent_parts = Part("theta", 0.4), Part("history", 0.2, minor=True)
    normalize_cases = _short("houses(:, 1:2)", "ex1data2"), _short("[y2(1:47), y3]", "another table")
    normal_cases = _short("X3, y3", "ex1data2, normalised"), _short("X3, y2(1:47)", "another y")
    functions = (
        function("computeCost", _COST_CASES, Cost(), Absence.PARTIAL, Part("cost", 0.4)),
        function("gradientDescent", _DESCENT_CASES, Descent(), Absence.UNFINISHED, *descent_parts),
        function("featureNormalize", normalize_cases, Normalization(), Absence.NOTHING),
        function("normalEqn", normal_cases, NormalEquation(), Absence.NOTHING),
    )
    return _exercise(sources, _DATA + _VARIATIONS, functions, "check")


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
    return _exercise(sources, _DATA, functions, "parity")


def _exercise(sources: dict[str, str], setup: str, functions: tuple[Function, ...], use: str) -> Exercise:
    sources = mfile.needed(sources, [setup, *(function.name for function in functions)])
    data = {name: (DATA / name).read_bytes() for name in ("ex1data1.txt", "ex1data2.txt")}
    recorded = Path(__file__).with_name(f"recorded-{use}.json")
    return Exercise("ex1", sources, data, setup, functions, answers_file=recorded)

"""Recognise ex1's mistakes from the numbers that a hand-in returns. A mistake must fit every case."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from pyport.exercises.ex1 import slips
from pyport.exercises.ex1.slips import Story
from pyport.values.cases import Agrees, Case, Diagnosis, Observation

Array = Any
THETA, HISTORY = 0, 1
_SINGLE = 2e-4  # how far float32 drifts over 1,500 steps
_HUGE = 1e100  # past this, a diverging descent is only rounding error and overflow

# Each takes the predictions h and y, and gives the cost that the mistake leads to.
_COSTS: tuple[tuple[str, str, Callable[[Array, Array], Any]], ...] = (
    ("", "", lambda h, y: ((h - y) ** 2).mean() / 2),
    ("broadcast", "", lambda h, y: ((h - y[:, None]) ** 2).sum() / (2 * len(y))),
    (
        "cost-formula",
        "squares the sum of the errors, not each error",
        lambda h, y: (h - y).sum() ** 2 / 2 / len(y),
    ),
    ("example-skipped", "first", lambda h, y: ((h - y)[1:] ** 2).sum() / (2 * len(y))),
    ("example-skipped", "last", lambda h, y: ((h - y)[:-1] ** 2).sum() / (2 * len(y))),
    ("cost-formula", "adds up errors that are not squared", lambda h, y: (h - y).mean() / 2),
    ("cost-formula", "adds up the errors' sizes, not their squares", lambda h, y: abs(h - y).mean() / 2),
    ("cost-formula", "is never added up over the examples", lambda h, y: (h - y) ** 2 / (2 * len(y))),
)


_FROM_A_WRONG_CALL_TOO = {"broadcast", "theta-not-updated", "early-return", "argument-ignored", "hard-coded"}
_MIMICS = {
    "start-ignored": "theta",
    "gradient-scale": "alpha",
    "steps-off-by-one": "num_iters",
    "early-return": "num_iters",
}
_IN_THE_LOOP = {"steps-off-by-one", "early-return", "stale-gradient", "gradient-accumulates", "update-per-example"}
_ANYWHERE = {
    *("start-ignored", "argument-ignored", "broadcast", "integer-theta"),
    *("single-precision", "hard-coded", "example-skipped"),
}


def diagnosis(code: str, outputs: tuple[int, ...], detail: str = "", modelled: bool = True) -> Diagnosis:
    site: Any = "loop" if code in _IN_THE_LOOP else "function" if code in _ANYWHERE else "output"
    details = ("The result" if code == "single-precision" else detail,)
    return Diagnosis(code, outputs, details, code not in _FROM_A_WRONG_CALL_TOO, site, _MIMICS.get(code, ""), modelled)


def _factors(m: int) -> dict[str, float]:
    return {
        "m squared times too large": m * m,
        "twice too large, as when the half is left out": 2,
        "m times too large, as when the m is left out": m,
        "2m times too large, as when the sum is not divided at all": 2 * m,
        "four times too large": 4,
        "half what it should be": 0.5,
        "m times too small": 1 / m,
        "m/2 times too large, as when m is not the number of examples": m / 2,
        "divided by m - 1, not by m (was the first row of data read as a header?)": m / (m - 1),
    }


def _flat(value: Any) -> Array | None:
    return value.ravel() if isinstance(value, np.ndarray) and value.dtype.kind != "c" else None


def _near(actual: Array, expected: Array) -> bool:
    return actual.shape == expected.shape and bool(np.allclose(actual, expected, rtol=_SINGLE, atol=0))


def _is_single(values: Sequence[Array]) -> bool:
    """Whether the numbers all fit a float32, as those that have been through one do."""
    return all(np.array_equal(value, value.astype(np.float32)) for value in values)


def _scale(pairs: Sequence[tuple[Array, Array]], m: int, agrees: Agrees) -> str | None:
    """Words for the one factor between actual and modelled costs: empty if it is 1, None if there is none."""
    if any(actual.shape != model.shape for actual, model in pairs) or not pairs[0][1].any():
        return None
    first = np.flatnonzero(pairs[0][1])[0]
    ratio = pairs[0][0][first] / pairs[0][1][first]
    known = {"": 1, **_factors(m)}
    if sum(model.size for _, model in pairs) > 1 and ratio and abs(ratio - 1) > _SINGLE:
        known[f"always {ratio:.6g} times Octave's"] = ratio
    for words, factor in known.items():
        if abs(ratio / factor - 1) < 1e-6 and all(agrees(actual, factor * model) for actual, model in pairs):
            return words
    return None


def _spread(value: Any, case: Case) -> bool:
    """Whether an output has grown an axis with one entry for each example."""
    return isinstance(value, np.ndarray) and len(case.arguments[0]) in value.shape


@np.errstate(all="ignore")
def of_cost(seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
    costs: list[Array] = [_flat(outputs[0]) for _, outputs in seen]
    if any(cost is None for cost in costs):
        return []
    m = len(seen[0][0].arguments[0])
    for code, detail, formula in _COSTS:
        models = [np.ravel(formula((c.arguments[0] @ c.arguments[2]).ravel(), c.arguments[1].ravel())) for c, _ in seen]
        scale = _scale(list(zip(costs, models, strict=True)), m, agrees)
        if scale is not None:
            averaged = code == "broadcast" and scale == "m times too small"
            scaled = scale and not averaged and code != "cost-formula"  # a wrong formula has no right factor
            found = [(code, detail)] * bool(code) + [("cost-scale", scale)] * bool(scaled)
            return [diagnosis(code, (0,), detail) for code, detail in found]
    if all(_spread(outputs[0], case) for case, outputs in seen):
        return [diagnosis("broadcast", (0,))]
    if len(seen) > 1 and all(cost.size == 1 and abs(cost[0] - 32.07) < 0.01 for cost in costs):
        return [diagnosis("hard-coded", (0,))]
    if not any(cost.any() for cost in costs):
        return [diagnosis("cost-formula", (0,), "is always zero", modelled=False)]
    if _is_seven_digits(seen):
        return [diagnosis("single-precision", (0,))]
    names = [name for k, name in enumerate(("X", "y", "theta")) if _ignores(seen, k)]
    return [diagnosis("argument-ignored", (0,), " and ".join(names), modelled=False)] if names else []


def _ignores(seen: Sequence[Observation], position: int) -> bool:
    """Whether two cases that differ in one argument alone gave the very same result, short of overflowing."""
    return any(
        np.array_equal(ours[0], theirs[0]) and not _diverged(ours[0])
        for (a, ours), (b, theirs) in combinations(seen, 2)
        if [k for k, value in enumerate(a.arguments) if not np.array_equal(value, b.arguments[k])] == [position]
    )


def _is_seven_digits(seen: Sequence[Observation]) -> bool:
    pairs = [(np.ravel(outputs[0]), case.expected[0].ravel()) for case, outputs in seen]
    return all(a.shape == b.shape and abs(a - b).max() < 5e-7 * abs(b).max() for a, b in pairs)


@np.errstate(all="ignore")
def of_descent(seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
    # The slips are modelled for two parameters, and the program's own call may have more.
    seen = [pair for pair in seen if pair[0].expected[THETA].size == 2] or seen
    thetas: list[Array] = [_flat(outputs[THETA]) for _, outputs in seen]
    returned = [pair for pair, theta in zip(seen, thetas, strict=True) if theta is not None]
    if 0 < len(returned) < len(seen):  # a return inside the loop, which a short descent never comes to
        return _early_return(returned, agrees)
    sizes = {case.expected[THETA].size for case, _ in seen} | {np.size(theta) for theta in thetas}
    if sizes != {2}:
        spread = all(_spread(outputs[THETA], case) for case, outputs in seen)
        return [diagnosis("broadcast", (THETA, HISTORY))] if spread else []
    if all(abs(theta - [-3.63, 1.166]).max() < 0.01 for theta in thetas) and len(seen) > 1:
        return [diagnosis("hard-coded", (THETA, HISTORY))]

    found = []
    story = _story(seen, thetas, agrees)
    if story is None and _is_single(thetas) and (story := _story(seen, thetas, _near)) is not None:
        agrees = _near
        found.append(diagnosis("single-precision", (THETA, HISTORY)))
    elif story is None:
        found += _symptom(seen, agrees)
    found += [diagnosis(slip.code, (THETA, HISTORY), slip.detail) for slip in story or ()]
    if all(outputs[HISTORY] is None for _, outputs in seen):
        return [*found, diagnosis("history-missing", (HISTORY,))]
    return found + (_history(seen, story, agrees) if story is not None else [])


def _symptom(seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
    """What can still be said of a theta that no slips give."""
    if _is_seven_digits(seen):
        return [diagnosis("single-precision", (THETA, HISTORY))]
    if found := _early_return(seen, agrees):
        return found
    if _ignores(seen, 2):
        return [diagnosis("start-ignored", (THETA, HISTORY), "other values", modelled=False)]
    if _is_right_only_from_zeros(seen, agrees):
        return [diagnosis("start-ignored", (THETA, HISTORY), "zeros, at least in part", modelled=False)]
    return []


def _early_return(seen: Sequence[Observation], agrees: Agrees) -> list[Diagnosis]:
    wrong = [(case, outputs[THETA]) for case, outputs in seen if not agrees(outputs[THETA], case.expected[THETA])]
    stops = {step_reached(case, theta, agrees) for case, theta in wrong}
    steps = stops.pop() if len(stops) == 1 else None
    return [diagnosis("early-return", (THETA, HISTORY), f"{steps} steps")] if steps else []


def step_reached(case: Case, theta: Any, agrees: Agrees) -> int | None:
    """The earlier step after which Octave has this theta."""
    flat = _flat(theta)
    if flat is None or not flat.size == case.expected[THETA].size == 2:
        return None
    path = slips.thetas(case, ())[:-1]
    step = int(abs(path - flat).sum(axis=1).argmin())
    return step if agrees(flat, path[step]) else None


def _is_right_only_from_zeros(seen: Sequence[Observation], agrees: Agrees) -> bool:
    results = {(not case.arguments[2].any(), agrees(outputs[THETA], case.expected[THETA])) for case, outputs in seen}
    return results == {(True, True), (False, False)}


def _story(seen: Sequence[Observation], thetas: list[Array], agrees: Agrees) -> Story | None:
    """The fewest slips that give the hand-in's theta in every case."""
    if all(agrees(theta, case.expected[THETA].ravel()) for theta, (case, _) in zip(thetas, seen, strict=True)):
        return ()
    probe = seen[0][0]
    # Trying every pair on a long case would take seconds.
    pairs = slips.PAIRS if probe.source and not probe.by_port else slips.COMMON_PAIRS  # a case of its own comes once
    for stories in (slips.SINGLES, pairs)[: 1 + (probe.expected[HISTORY].size < 100)]:
        endings = slips.endings(probe, stories)
        errors = (abs(endings - thetas[0]) / (abs(endings) + 1e-12)).max(axis=1)
        for row in np.flatnonzero(errors <= _SINGLE):
            models = (slips.thetas(case, stories[row])[-1] for case, _ in seen)
            if all(_diverged(model) or agrees(theta, model) for theta, model in zip(thetas, models, strict=True)):
                return stories[row]
    return None


def _diverged(values: Array) -> bool:
    return not abs(values).max() < _HUGE


@lru_cache(maxsize=256)
def _costs(case: Case, story: Story) -> Array:
    """The cost before the first step and after each one."""
    X, y = slips.data(case, story)
    errors = slips.thetas(case, story) @ X.T - y
    return (errors**2).mean(axis=1) / 2


def _recordings(costs: Array, steps: int) -> Iterator[tuple[str, str, Array]]:
    """The ways to record a descent's costs, each with its code and detail."""
    blank = np.zeros(max(steps + 1 - len(costs), 0))  # what a loop that is too short leaves unwritten
    for code, entries in (("", costs[1:]), ("history-before-update", costs[:-1])):
        yield code, "", entries
        yield code, "", np.concatenate([blank, entries])
        yield code, "", np.concatenate([entries, blank])
    yield "history-before-update", ", put in front of the others", costs
    yield "history-before-update", "", np.concatenate([costs[:1], costs[2:]])
    last, zeros = costs[-1:], np.zeros(steps - 1)
    for entries in (last, costs[-2:-1], np.append(zeros, last), np.append(last, zeros), last.repeat(steps)):
        yield "history-unfilled", "holds only the last cost", entries
    yield "history-unfilled", "repeats the cost at the starting theta", costs[:1].repeat(steps)
    yield "history-unfilled", "has an extra zero in front", np.append(0, costs[1:])
    yield "history-unfilled", "has an extra zero at the end", np.append(costs[1:], 0)
    yield "history-unfilled", "lacks the first step's cost", np.append(0, costs[2:])


def _history(seen: Sequence[Observation], story: Story, agrees: Agrees) -> list[Diagnosis]:
    """What is wrong with the history, beyond what follows from the slips in theta."""
    usable = [(case, _flat(outputs[HISTORY])) for case, outputs in seen if not _diverged(_costs(case, story))]
    histories: list[Array] = [history for _, history in usable]
    if not usable or any(history is None for history in histories):
        return []
    if not any(history.any() for history in histories):
        return [diagnosis("history-unfilled", (HISTORY,), "is never filled in")]
    if all(_spread(outputs[HISTORY], case) and outputs[HISTORY].squeeze().ndim > 1 for case, outputs in seen):
        return [diagnosis("broadcast", (HISTORY,))]
    m = len(seen[0][0].arguments[0])
    ways = zip(*(_recordings(_costs(case, story), case.expected[HISTORY].size) for case, _ in usable), strict=True)
    for way in ways:
        code, detail, _ = way[0]
        pairs = [(history, model) for history, (_, _, model) in zip(histories, way, strict=True)]
        found = [diagnosis(code, (HISTORY,), detail)] if code else []
        if (scale := _scale(pairs, m, agrees)) is not None:
            return found + ([diagnosis("cost-scale", (HISTORY,), scale)] if scale else [])
        if all(history.shape == model.shape for history, model in pairs):
            if all(np.array_equal(history, np.trunc(model)) for history, model in pairs):
                return [*found, diagnosis("integer-theta", (HISTORY,))]
            if _is_single(histories) and all(_near(history, model) for history, model in pairs):
                return [*found, diagnosis("single-precision", (HISTORY,))]
    is_one_number = all(history.size == 1 for history in histories) and any(
        c.expected[HISTORY].size > 1 for c, _ in usable
    )
    return [diagnosis("history-missing", (HISTORY,), modelled=False)] if is_one_number else []


def costs_are_right(found: Sequence[Diagnosis]) -> bool | None:
    """Whether a history with these mistakes holds right costs; None if it does not tell."""
    own = [each for each in found if each.outputs == (HISTORY,)]
    if any(each.code in ("cost-scale", "broadcast") for each in own):
        return False
    blank = any(each.code == "history-missing" or each.details == ("is never filled in",) for each in own)
    return True if any(each.modelled for each in found) and not blank else None


def of_error(message: str, case: Case) -> Diagnosis | None:
    """An error that quotes an m by m shape comes from broadcasting."""
    m = len(case.arguments[0])
    return (
        diagnosis("broadcast", (THETA, HISTORY))
        if re.search(rf"\({m}, ?{m}\)|\b({m}x{m}|{m * m})\b", message)
        else None
    )


def first_step(seen: Sequence[Observation], agrees: Agrees) -> int | None:
    """The earliest step at which theta, or the cost recorded for it, differs in any case."""
    steps = []
    for case, (theta, history) in seen:
        expected = case.expected[HISTORY].ravel()
        if not agrees(theta, case.expected[THETA]):
            steps.append(len(expected))
        costs = _flat(history)
        if costs is not None and costs.shape == expected.shape and not agrees(costs, expected):
            steps.append(next(k + 1 for k in range(len(costs)) if not agrees(costs[k : k + 1], expected[k : k + 1])))
    return min(steps, default=None)

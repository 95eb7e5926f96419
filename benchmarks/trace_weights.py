"""Fit the weights in pyport/tracing/blame.py, and say how often the trace alone then finds the line.

    python benchmarks/trace_weights.py

Each slip in tuning-slips.txt is traced, and so is one changed operator or number on each line. The figure for each
program comes from weights that were fitted without it; but the signs themselves were chosen with all of them in view.
"""

import random
import re
import warnings
import zlib
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import pyport
from pyport.bridge import protocol
from pyport.testing import assert_parity
from pyport.tracing import callables
from pyport.tracing.blame import WEIGHTS
from pyport.tracing.trail import Trail

CHANGES = {r" \+ ": " - ", " - ": " + ", r" \* ": " / ", " / ": " * ", r"\b0\b": "1", r"\b1\b": "2", r"\b2\b": "3"}
CHANGES |= {" <=? ": " > ", r"\+=": "=", "min": "max", "==": "!="}
SHARE_OF_A_CHANGE = 0.4  # edits prove most of these, so they count for less than the slips
FOLDS, SHRINKAGE = 5, 0.25
SIGNS = list(WEIGHTS)


def faulty_versions(translation):
    """Each with its faulty line, and with whether it is one of the slips."""
    marked = ["import numpy as np", *translation.split("\n")]
    right, chance = [line.partition("  #!")[0] for line in marked], random.Random(translation)
    for at, line in enumerate(right):
        versions = [(re.match(" *", line)[0] + slip.strip(), True) for slip in marked[at].split("#!")[1:]]
        changes = [
            line[: m.start()] + new + line[m.end() :] for old, new in CHANGES.items() for m in re.finditer(old, line)
        ]
        if changes and "while" not in translation:  # one might never end
            versions.append((chance.choice(changes), False))
        for text, is_slip in versions:
            yield "\n".join([*right[:at], text, *right[at + 1 :]]), at + 1, is_slip


def as_python(array):
    number = array.item() if array.size == 1 else None
    return array.squeeze().copy() if number is None else int(number) if number == int(number.real) else number


def differs(actual, expected):
    try:
        assert_parity(np.squeeze(actual), expected.squeeze())
    except (AssertionError, ValueError):
        return True
    return False


def examples(octave):
    """For each faulty version that gives a wrong result: its program, whether it is a slip, its line, its suspects."""
    for entry in Path(__file__).with_name("tuning-slips.txt").read_text().split("\n=== ")[1:]:
        call, rest = entry.split("\n", 1)
        (name, listed), (original, *translations) = call.split("(", 1), rest.split("---\n")
        seeded = "rand('state', 0); randn('state', 0); " + protocol.call("@pyport_list", 1, f"pyport_list({listed}")
        given = protocol.outputs(octave.replies({}, {}, seeded)[0])[0]
        stock = callables.original_stock(octave.replies, {name: original}, name, protocol.literal(tuple(given)))
        expected = [stock.trace.value(step) for step in stock.trace.results.values()]
        for text, line, is_slip in (each for translation in translations for each in faulty_versions(translation)):
            names = {}
            exec(compile(text, "port.py", "exec"), names)
            trace, frames = callables.traced(names[name], text, list(map(as_python, given)))
            returned = [] if frames else names[name](*map(as_python, given))
            pairs = zip([returned] if len(expected) == 1 else returned, expected, strict=False)
            wrong = [position for position, pair in enumerate(pairs) if differs(*pair)]
            if frames or wrong:
                suspects = getattr(Trail(trace, stock, wrong, frames).blame, "suspects", [])
                lines = np.array([each.step.line.place.line for each in suspects])
                signs = np.array([[each.signs.get(sign, 0) for sign in SIGNS] for each in suspects], float)
                yield name, is_slip, line, lines, signs.reshape(-1, len(SIGNS))


def fitted(found):
    """The weights under which the faulty lines are likeliest."""

    def loss(weights):
        total, slope = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
        for _, is_slip, line, lines, signs in found:
            odds, share = np.exp(signs @ weights), 1 if is_slip else SHARE_OF_A_CHANGE
            if (faulty := odds * (lines == line)).any():
                total += share * np.log(odds.sum() / faulty.sum())
                slope += share * signs.T @ (odds / odds.sum() - faulty / faulty.sum())
        return total, slope

    return minimize(loss, np.zeros(len(SIGNS)), jac=True, method="L-BFGS-B").x


def main():
    warnings.simplefilter("ignore")
    with pyport.Octave() as octave:
        found = list(examples(octave))
    ranks = []
    for fold in range(FOLDS):
        aside = [zlib.crc32(example[0].encode()) % FOLDS == fold for example in found]
        weights = fitted([example for example, is_aside in zip(found, aside, strict=True) if not is_aside])
        for (_, is_slip, line, lines, signs), is_aside in zip(found, aside, strict=True):
            if is_aside and is_slip:
                ranked = list(dict.fromkeys(lines[np.argsort(-signs @ weights, kind="stable")]))
                ranks.append(ranked.index(line) if line in ranked else len(ranked) + 3)
    for sign, weight in sorted(zip(SIGNS, fitted(found), strict=True), key=lambda pair: -pair[1]):
        print(f'    "{sign}": {weight:.1f},')
    print(f"{len(ranks)} slips: first in {ranks.count(0)}, among the first three in {sum(r < 3 for r in ranks)}")


if __name__ == "__main__":
    main()

"""Fit the weights in pyport/tracing/blame.py and pyport/locating/weighing.py to the slips in tuning-slips.txt.

    python benchmarks/trace_weights.py

The second table rests on the first, so after a large change to that, run this again. The figures for each program come
from weights that were fitted without it; but the signs and the edits were chosen with all of them in view.
"""

import tempfile
import zlib
from unittest import mock

import numpy as np
from scipy.optimize import minimize
from slips import TUNING, slips

import pyport
from pyport.locating import weighing
from pyport.tracing import blame, odds

FOLDS = 5
TABLES = {"the trace alone": (blame.WEIGHTS, 0.7), "with the edits": (weighing.WEIGHTS, 0.1)}  # each with its shrinkage


def weighings(slip):
    """For each table that `compare` used, the lines that it weighed, with their signs."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(odds, "chances", wraps=odds.chances) as chances:
        pyport.compare(*slip.write(folder), slip.calls)
    return {id(weights): signed for (signed, weights), _ in chances.call_args_list}


def example(slip, signed, weights):
    """Its fold, the lines, which of them are faulty, and their signs as a matrix."""
    lines = np.array([place.line for place, _ in signed])
    signs = np.array([[each.get(sign, 0) for sign in weights] for _, each in signed], float).reshape(-1, len(weights))
    return zlib.crc32(slip.name.encode()) % FOLDS, lines, np.isin(lines, list(slip.lines)), signs


def fitted(examples, shrinkage):
    """The weights under which the faulty lines are likeliest."""

    def loss(weights):
        total, slope = shrinkage * weights @ weights, 2 * shrinkage * weights
        for _, _, is_faulty, signs in examples:
            every = np.exp(signs @ weights)
            if (faulty := every * is_faulty).any():
                total += np.log(every.sum() / faulty.sum())
                slope += signs.T @ (every / every.sum() - faulty / faulty.sum())
        return total, slope

    return minimize(loss, np.zeros(examples[0][-1].shape[1]), jac=True, method="L-BFGS-B").x


def ranks(examples, shrinkage):
    """For each slip, how many other lines come before the faulty one."""
    for fold in range(FOLDS):
        weights = fitted([each for each in examples if each[0] != fold], shrinkage)
        for _, lines, is_faulty, signs in (each for each in examples if each[0] == fold):
            ranked = dict.fromkeys(lines[np.argsort(-signs @ weights, kind="stable")])
            yield next((rank for rank, line in enumerate(ranked) if line in lines[is_faulty]), np.inf)


def main():
    found = [(slip, weighings(slip)) for slip in slips(TUNING)]
    for title, (weights, shrinkage) in TABLES.items():
        examples = [example(slip, used[id(weights)], weights) for slip, used in found if id(weights) in used]
        for sign, weight in sorted(zip(weights, fitted(examples, shrinkage), strict=True), key=lambda pair: -pair[1]):
            print(f'    "{sign}": {weight:.1f},')
        placed = list(ranks(examples, shrinkage))
        first, near = placed.count(0), sum(rank < 3 for rank in placed)
        print(f"{len(placed)} slips, {title}: first in {first}, among the first three in {near}")


if __name__ == "__main__":
    main()

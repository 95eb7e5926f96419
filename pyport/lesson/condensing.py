"""Keep of a table only what a linear fit needs, so that the rows are read once and never all held.

The R of a QR factorisation of [1 x y] has a row for each column, and the length of any combination of its columns is
that of the same combination of the table's. The cost at any theta is such a length.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pyport.port.arguments import Array

ROWS_AT_ONCE = 2048  # so many stay in the processor's cache during a QR
_MOST_SAMPLED = 100_000  # numbers


@dataclass(frozen=True)
class Condensed:
    """In all of these, the target is the last column."""

    rows: int
    origin: Array  # a typical row. Measuring from it keeps years and timestamps exact
    R: Array  # of a column of ones, and then the table less its origin
    sample: Array  # evenly spaced rows, for a figure

    def problem(self) -> tuple[Array, Array]:
        """An X and a y of a few rows that have the table's cost at every theta, and so its descent."""
        R = self.R + np.outer(self.R[:, 0], np.append(0, self.origin))
        R *= np.sqrt(len(R) / self.rows)  # makes up for the smaller m
        return R[:, :-1], R[:, -1:]

    def least_squares(self) -> tuple[Array, float, bool]:
        """The best theta, its cost, and whether no other theta is as good."""
        mean = self.origin + self.R[0, 1:] / self.R[0, 0]
        x, y = self.R[1:, 1:-1], self.R[1:, -1]  # below the first row, the columns are centred
        spread = abs(x).max(axis=0, initial=0)
        scale = np.where(spread > 0, spread, np.inf)
        scaled, _, rank, _ = np.linalg.lstsq(x / scale, y, np.finfo(float).eps * max(self.rows, len(scale)))
        slopes = scaled / scale
        cost = np.sum((x @ slopes - y) ** 2 / (2 * self.rows))
        theta = np.append(mean[-1] - mean[:-1] @ slopes, slopes).reshape(-1, 1)
        return theta, float(cost), bool(rank == len(slopes))


def condense(blocks: Iterable[Array]) -> Condensed:
    """From the rows of a table, some at a time."""
    rows, every = 0, 1
    parts: list[Array] = []  # R so far, and then the rows that it lacks
    sampled: list[Array] = []
    for block in blocks:
        if not rows:
            origin = np.median(block, axis=0)
        parts.append(np.column_stack([np.ones(len(block)), block - origin]))
        if sum(map(len, parts)) >= max(ROWS_AT_ONCE, 2 * len(origin)):
            parts = [_triangle(parts)]
        sampled.append(block[-rows % every :: every].copy())
        rows += len(block)
        while rows // every > max(_MOST_SAMPLED // len(origin), 1000):
            sampled, every = [np.vstack(sampled)[::2]], 2 * every
    return Condensed(rows, origin, _triangle(parts), np.vstack(sampled))


def _triangle(parts: list[Array]) -> Array:
    return np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))

"""The ways in which a wrong array looks like the right one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def equal(ours: NDArray[Any], theirs: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(abs(ours - theirs) <= 1e-8 * abs(theirs))


def errors(ours: NDArray[Any], theirs: NDArray[Any]) -> list[tuple[str, float]]:
    """The gap and the factor between two arrays, each if it is the same throughout. Neither has a direction."""
    found = {"gap": abs(ours - theirs), "factor": abs(np.log(abs(ours / theirs)))}
    return [(kind, float(sizes[0])) for kind, sizes in found.items() if sizes.size and equal(sizes, sizes[:1]).all()]


def resemblance_of(ours: NDArray[Any], theirs: NDArray[Any]) -> str:
    """How two arrays of one size look like two versions of one thing, if they do."""
    if ours.size == 1:
        ratio = abs(complex(ours[0]) / complex(theirs[0])) if theirs[0] else 0.0
        whole = ours[0] == ours.real.round()[0]
        simple = [r for r in (ratio, 1 / (ratio or 1e-9)) if 1 <= r < 5000 and abs(r - round(r)) < 1e-9 * r]
        return "scaled" if simple and not whole else "near" if 0.8 < ratio < 1.25 else ""
    same, filled = equal(ours, theirs), (theirs != 0) | (ours != 0)
    if same.all():
        return ""
    ordered = equal(np.sort(ours), np.sort(theirs)).all()
    if not ordered and equal(np.sort(abs(ours)), np.sort(abs(theirs))).all() and not equal(-ours, theirs).all():
        return "equal but for signs"
    if (same & filled).sum() > 0.2 * filled.sum():
        return "partly equal"
    ratios = ours[filled] / theirs[filled]
    if ratios.size > 1 and ratios[0] and equal(ratios, ratios[:1]).all():
        return "scaled"
    if ordered:
        return "rearranged"
    gaps = ours - theirs
    if equal(gaps, gaps[:1]).all():
        return "shifted"
    return "near" if abs(gaps).sum() < 0.25 * abs(theirs).sum() else ""

"""The keys of exercise.toml that say what a function's numbers mean, where its own run does not show it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pyport.exercise.model import Function
from pyport.values.meaning import Meaning

KEYS = {"indices": True, "diagonals": True, "signs": False, "optimised": False}  # whether it may name parameters


def stated(function: Function, entry: Mapping[str, Any]) -> Meaning:
    def among(names: Sequence[str], key: str) -> frozenset[int]:
        return frozenset(k for k, name in enumerate(names) if name in entry.get(key, ()))

    return Meaning(
        index_arguments=among(function.parameters, "indices"),
        index_outputs=among(function.outputs, "indices"),
        diagonal_arguments=among(function.parameters, "diagonals"),
        diagonal_outputs=among(function.outputs, "diagonals"),
        free_signs=dict.fromkeys(among(function.outputs, "signs"), "columns"),
        optimised=among(function.outputs, "optimised"),
    )

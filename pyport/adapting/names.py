"""What names suggest. They say what to try first, and whether a failure can be held against a function."""

import re
from functools import lru_cache

from pyport.exercise.model import Function

EXACT, RESPELT, MISSPELT, USUAL = range(4)
_SERVING = re.compile(r"(?i)test|plot|draw|show|visual|print|.*_test$")
_ROWS = re.compile(r"m|n(um)?(samples|examples|rows)|length|size")


def plain(name: str) -> str:
    return name.lower().replace("_", "")


def serves(name: str) -> bool:
    """Whether a function only tests or shows others."""
    return bool(_SERVING.match(name))


def counts_rows(name: str) -> bool:
    return bool(_ROWS.fullmatch(plain(name)))


def marked(name: str, pattern: str) -> bool:
    return bool(pattern and re.search(pattern, plain(name)))


@lru_cache(maxsize=1024)
def likeness(a: str, b: str) -> float:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, plain(a), plain(b)).ratio()


def is_spelt_like(a: str, b: str) -> bool:
    a, b = plain(a), plain(b)
    return len(set(a) ^ set(b)) < 4 and abs(len(a) - len(b)) < 5 and likeness(a, b) > 0.87


def function_rank(function: Function, name: str) -> int | None:
    ours, theirs = plain(function.name), plain(name)
    if ours == theirs:
        return EXACT if name == function.name else RESPELT
    if serves(name):
        return None
    if is_spelt_like(ours, theirs):
        return MISSPELT
    return USUAL if function.knowledge.names and re.fullmatch(function.knowledge.names, theirs) else None


def value_rank(function: Function, ours: str, theirs: object) -> int | None:
    """How well the author's name fits a parameter, an output or an element such as theta(1)."""
    if plain(ours) == plain(str(theirs)):
        return EXACT if ours == theirs else RESPELT
    pattern = function.knowledge.other_names.get(ours)
    return USUAL if pattern and re.fullmatch(pattern, plain(str(theirs))) else None

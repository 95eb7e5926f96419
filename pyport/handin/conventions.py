"""The ways in which an author may hold arrays, in the order in which they are worth trying."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product
from typing import Any

import numpy as np

from pyport.exercise.model import Case, Function, Layout
from pyport.sandbox.calls import Holder

_MOST = 96


def _natural(value: Any) -> Any:
    return value.reshape(()) if isinstance(value, np.ndarray) and value.size == 1 else value


def _flat(value: Any) -> Any:
    is_vector = isinstance(value, np.ndarray) and value.ndim == 2 and 1 in value.shape
    return value.ravel() if is_vector and value.size != 1 else _natural(value)


OWN = Layout("", _natural)
FLAT = Layout("flat", _flat)
BOXED = Layout("a 2-D array even for one number", lambda value: value)
FLAT_BOXED = Layout("a flat array even for one number", lambda v: np.ravel(v) if np.size(v) == 1 else _flat(v))
_HOLDERS = {"matrix": "np.matrix", "pandas": "pandas", "list": "lists"}


@dataclass(frozen=True)
class Form:
    layout: Layout = OWN
    holder: Holder = "array"


Convention = tuple[Form, ...]


@lru_cache(maxsize=4096)
def laid_out(case: Case, position: int, layout: Layout) -> Any:
    """The same object every time, so that it is sent to a hand-in once."""
    return layout.apply(case.arguments[position])


def describe(function: Function, convention: Convention) -> str:
    """In words; empty for Octave's own shapes."""
    groups: dict[str, list[str]] = {}
    for name, form in zip(function.parameters, convention, strict=False):
        held = f"as {_HOLDERS[form.holder]}" if form.holder in _HOLDERS else ""
        if words := ", ".join(filter(None, (form.layout.description, held))):
            groups.setdefault(words, []).append(name)
    return "; ".join(f"{' and '.join(names)} {words}" for words, names in groups.items())


@dataclass(frozen=True)
class Conventions:
    usual: list[Convention]  # Octave's shapes, then flat vectors
    mixed: list[Convention]
    held: dict[Holder, list[Convention]]


@lru_cache(maxsize=64)
def conventions(function: Function) -> Conventions:
    knowledge = function.knowledge
    count = max(len(case.arguments) for case in function.cases)
    names = function.parameters[:count]
    arrays = [
        [v for case in function.cases for v in case.arguments[k : k + 1] if isinstance(v, np.ndarray)]
        for k in range(count)
    ]
    has_vector = [any(_flat(value).ndim == 1 for value in values) for values in arrays]
    has_array = [any(value.size != 1 for value in values) for values in arrays]

    options: list[list[Form]] = []
    for k, name in enumerate(names):
        layouts = [OWN, *[FLAT] * has_vector[k], *knowledge.layouts.get(name, ())]
        holders: list[Holder] = ["whole" if name in knowledge.counts else "array"]
        if not knowledge.surveyed:
            if any(value.size == 1 for value in arrays[k]):
                layouts += [BOXED, FLAT_BOXED]
            if any(v.dtype == np.float64 and (v == np.round(v)).all() for v in arrays[k]):
                holders.append("whole")
        options.append([Form(layout, holder) for layout in layouts for holder in holders])

    def uniform(flat: bool, whole: bool) -> Convention:
        def form(k: int) -> Form:
            counting = Form(OWN, "whole") in options[k] and whole and not has_array[k]
            return Form(FLAT if flat and has_vector[k] else OWN, "whole" if counting else options[k][0].holder)

        return tuple(map(form, range(count)))

    usual = list(dict.fromkeys(uniform(flat, whole) for flat in (False, True) for whole in (False, True)))
    mixed = [c for c in islice(_fewest_changes_first(options, usual), _MOST) if c not in usual]

    def holding(holder: Holder, groups: Sequence[Sequence[int]]) -> list[Convention]:
        def suits(form: Form, k: int) -> bool:
            """An np.matrix is never flat, and a vector in a list always is."""
            flat = form.layout is FLAT
            return not flat if holder == "matrix" else flat or holder != "list" or not has_vector[k]

        found = (
            tuple(Form(form.layout, holder) if k in group else form for k, form in enumerate(convention))
            for group in groups
            for convention in usual + mixed
            if group and all(suits(convention[k], k) for k in group)
        )
        return list(dict.fromkeys(found))

    every = [k for k in range(count) if has_array[k]]
    tables = [k for k in every if names[k] in knowledge.tables]
    held: dict[Holder, list[Convention]] = {
        "matrix": holding("matrix", [every, tables, tables[:1]]),
        "pandas": holding("pandas", [tables, tables[:1], every]) if tables else [],
        "list": holding("list", [every, [k for k in every if k not in tables]]) if tables else [],
    }
    return Conventions(usual, mixed, held)


def _fewest_changes_first(options: list[list[Form]], usual: list[Convention]) -> Iterator[Convention]:
    """One change from a usual convention, then every combination."""
    single = (
        (*start[:k], form, *start[k + 1 :]) for start in usual for k in range(len(options)) for form in options[k]
    )
    yield from dict.fromkeys([*single, *islice(product(*options), _MOST)])

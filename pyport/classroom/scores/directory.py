"""Whom a row of decisions.csv means. People type names loosely, and spreadsheets rewrite ids. Doubt is an error."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable

from pyport.classroom.matching import plain
from pyport.handin.files import composed
from pyport.report.gradebook import Label, cell, shown

_ROUNDED = re.compile(r"(?i)\d([.,]\d+)?e\+?\d{1,2}")  # Excel saves a long id as 1.23457E+11


class Directory:
    def __init__(self, labels: Iterable[Label]) -> None:
        self._as_written: dict[Label, list[Label]] = defaultdict(list)
        self._by_id: dict[str, list[Label]] = defaultdict(list)
        self._by_name: dict[str, list[Label]] = defaultdict(list)
        for label in labels:
            name, id_ = map(_as_written, label)
            self._as_written[name, id_].append(label)
            self._by_id[_id_key(id_)].append(label)
            self._by_name[plain(name)].append(label)

    def suspects(self, name: str, id_: str) -> list[Label]:
        """All whom a row may have been meant for."""
        return [*self._with_id(id_), *self._with_name(name)]

    def find(self, name: str, id_: str) -> Label:
        """Raises ValueError, which says why the row names no one student."""
        if not (name or id_):
            raise ValueError("it names no student")
        named, numbered = self._with_name(name), self._with_id(id_)
        found = self._as_written.get((_as_written(name), _as_written(id_)), [])
        if not found and numbered:
            found = [each for each in numbered if (each in named if named else _resembles(name, each[0]))]
            if not found:
                raise ValueError(f"the id {id_} is {numbered[0][0]}'s, not {name}'s. Empty the cell that is wrong")
        elif not found:
            found = [each for each in named if not id_ or _is_rounded(id_, each[1])]
        if not found:
            raise ValueError(f"{shown((name, id_)).strip()} is not in the class. Copy the name and id from grades.csv")
        if len(found) > 1:
            raise ValueError(f"it may mean {shown(found[0])} or {shown(found[1])}. Copy both cells from grades.csv")
        return found[0]

    def _with_id(self, id_: str) -> list[Label]:
        return self._by_id.get(_id_key(_as_written(id_)), []) if id_ else []

    def _with_name(self, name: str) -> list[Label]:
        return self._by_name.get(plain(_as_written(name)), []) if plain(name) else []


def _as_written(text: str) -> str:
    """As in our own files, but without the apostrophe against formulas, which a spreadsheet may drop."""
    return composed(cell(text)).strip().removeprefix("'")


def _id_key(id_: str) -> str:
    """A spreadsheet makes 7 or 7.0 of 007."""
    number = re.fullmatch(r"0*(\d+)([.,]0+)?", id_)
    return number[1] if number else id_.casefold()


def _is_rounded(typed: str, id_: str) -> bool:
    if not (_ROUNDED.fullmatch(typed) and id_.isdecimal()):
        return False
    return math.isclose(float(typed.replace(",", ".")), float(id_), rel_tol=0.01)


def _resembles(typed: str, name: str) -> bool:
    """Beside the right id, this will do: part of the name, its words run together, or a code page's damage."""
    ours, theirs = plain(typed), plain(name)
    if set(ours.split()) <= set(theirs.split()) or sorted(ours.replace(" ", "")) == sorted(theirs.replace(" ", "")):
        return True
    name = _as_written(name)
    return len(typed) == len(name) and all(a == b or not b.isascii() for a, b in zip(typed, name, strict=True))

"""A glance into files, where their names alone do not tell whose they are or which one counts."""

import posixpath
import re
from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

from pyport.handin.files import CODE_LIMITS, UNREADABLE, Entry, gather

_When = TypeVar("_When", bool, datetime, str)  # a late mark, or a time
WORK_SUFFIXES = (*CODE_LIMITS, ".zip")
_DEFINITION = re.compile(rb"(?:\b|\\n)def +(\w+)|^[ \t]*+function\b(?:[^=\n(]*=)?[ \t]*+(\w+)", re.MULTILINE)
# Names that a part of any exercise may have, and a person does not.
_PART = re.compile(
    r"(?i)ex(ercise)?_?\d+(_?multi|_?reg)?|part[-_ ]?\d|main|utils?|helpers?|__init__|src|lib|code|data|tests?|submit"
)


def text(entry: Entry, most_bytes: int) -> str:
    try:
        return entry.read().decode("utf-8-sig", errors="replace") if entry.size <= most_bytes else ""
    except UNREADABLE:
        return ""


def is_work(path: str) -> bool:
    return path.lower().endswith(WORK_SUFFIXES)


def holds_code(entry: Entry) -> bool:
    """A zip may hold nothing but a report."""
    if not entry.path.lower().endswith(".zip"):
        return is_work(entry.path)
    handin = gather("", [entry])
    return bool(handin.code or handin.refusal)


def last_for_code(arrivals: Sequence[tuple[Entry, _When]]) -> _When:
    """When the last code arrived, or the last file if none is code. So a late report does not make code late."""
    times = {when for _, when in arrivals}
    return max(times if len(times) == 1 else {when for entry, when in arrivals if holds_code(entry)} or times)


def functions(entries: Sequence[Entry]) -> set[str]:
    """The names of the functions in these files, in plain letters."""
    sources = gather("", [entry for entry in entries if is_work(entry.path)]).code.values()
    return {letters((a or b).decode()) for source in sources for a, b in _DEFINITION.findall(source)} - {"main"}


def letters(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


def are_parts(first: Sequence[Entry], second: Sequence[Entry]) -> bool:
    """Whether they hold different functions, and so are no two attempts at the same thing."""
    ours, theirs = functions(first), functions(second)
    return bool(ours and theirs and ours.isdisjoint(theirs))


def is_named_as_part(name: str, entries: Sequence[Entry]) -> bool:
    """Whether a file or folder is named for its role, as main.py is, or for a function in it, as cost.py is."""
    stem = posixpath.splitext(name)[0] if is_work(name) else name
    if _PART.fullmatch(stem):
        return True
    return len(letters(stem)) > 3 and any(letters(stem) in function for function in functions(entries))

"""A passage is what is edited: the lines of one function, or a run of statements at the top level."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal, NamedTuple

from pyport.locating.syntax import octave, python
from pyport.locating.syntax.tree import Node
from pyport.result import Change, Place

Language = Literal["python", "octave"]


class Splice(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Passage:
    language: Language
    place: Place  # of its first line
    text: str
    written: "Passage | None" = None  # as its author wrote it, if this is an edited copy

    @cached_property
    def tree(self) -> Node | None:
        return python.parse(self.text) if self.language == "python" else octave.parse(self.text)

    @cached_property
    def nodes(self) -> list[Node]:
        """Those that compute something: what is printed, asserted or raised is left out."""
        found, waiting = [], [self.tree] if self.tree else []
        while waiting:
            node = waiting.pop()
            if node.form != "expression" or not (node[0].form == "text" or node[0].called in _DISPLAY):
                found.append(node)
                waiting += reversed(node.children)
        return found

    @cached_property
    def by_form(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            found[node.form].append(node)
        return found

    @property
    def last_line(self) -> int:
        return (self.place.line or 1) + self.text.count("\n")

    def holds(self, place: Place) -> bool:
        return place.is_within(self.place, self.last_line)

    def place_at(self, position: int) -> Place:
        """Where a position in the text lies in the author's own file."""
        return self._places[self.text.count("\n", 0, position)]

    def spliced(self, splices: Iterable[Splice]) -> "Passage":
        text = self.text
        for start, end, new in sorted(splices, key=lambda splice: splice[:2])[::-1]:
            text = text[:start] + new + text[end:]
        return Passage(self.language, self.place, text, self.written or self)

    def changes(self) -> list[Change]:
        """The lines in which this differs from what was written."""
        old, new = (self.written or self).text.split("\n"), self.text.split("\n")
        return [
            Change(replace(self.place, line=(self.place.line or 1) + a), tuple(old[a:b]), tuple(new[c:d]))
            for action, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            if action != "equal"
        ]

    @cached_property
    def _places(self) -> list[Place]:
        return [Place(self.place.file, self.place.cell, (self.place.line or 1) + row) for row in self._written_rows()]

    def _written_rows(self) -> Sequence[int]:
        new = self.text.split("\n")
        if self.written is None:
            return range(len(new))
        old = self.written.text.split("\n")
        if len(old) == len(new) and sum(a != b for a, b in zip(old, new, strict=True)) < 2:
            return range(len(new))
        before, after = ([line.strip() for line in lines] for lines in (old, new))
        steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        return [min(a + k, max(a, b - 1), len(old) - 1) for _, a, b, c, d in steps for k in range(d - c)]


_DISPLAY = {"print", "disp", "display", "printf", "fprintf", "plot", "show", "error", "warning", "warn", "pause"}

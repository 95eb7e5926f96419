"""One row of the class: who it is, and which files of the download are theirs."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime

from pyport.errors import PyportError
from pyport.handin.files import Entry
from pyport.report.gradebook import Label


@dataclass(slots=True)
class Student:
    name: str
    id: str = ""
    late: bool = False
    entries: list[Entry] = field(default_factory=list)  # what is judged
    superseded: list[str] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)  # all their files in the download, judged or not
    refusal: str | None = None  # why nobody can tell which of their files count
    handed_in: datetime | None = None  # when the code that counts arrived, where the download tells
    team: str = ""  # what those who share one hand-in have in common
    uploads: dict[str, str] = field(default_factory=dict)  # by a file's path, the name under which it can go back

    @property
    def label(self) -> Label:
        return self.name, self.id

    def take(self, entry: Entry, path: str, age: int = 0) -> None:
        """Add a file under the path that the student gave it. With no path, there is nothing in it to judge."""
        self.origins.append(entry.origin)
        if path:
            self.entries.append(replace(entry, path=path, age=age))

    def set_aside(self, entry: Entry) -> None:
        """Add a file that a later upload replaces."""
        self.origins.append(entry.origin)
        self.superseded.append(entry.path)


@dataclass(frozen=True)
class Hints:
    """What is known about a download besides its names."""

    system: str | None = None  # as the user gave it
    known: Collection[Label] = ()  # those who are in the output folder already


@dataclass(frozen=True)
class Reading:
    """The students that one system's way of naming finds."""

    students: list[Student]
    doubt: str = ""  # how else the names could be read, and what to do about it


class Ambiguous(PyportError):
    def __init__(self, doubt: str) -> None:
        super().__init__(f"The names can be read in two ways, so nothing was graded. {doubt}")

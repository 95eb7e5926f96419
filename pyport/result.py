"""What checking one hand-in gives. Everything in report/ shows this and nothing else."""

from dataclasses import dataclass, field
from typing import Any, Literal

FORMAT = 1
Verdict = Literal["faithful", "equivalent", "partial", "wrong", "unfinished", "unchecked"]
Status = Literal["pass", "fail", "missing", "unchecked"]
Located = Literal["proved", "traced", "result"]  # "result": only where the result is set, or where it raised
PASSING = ("faithful", "equivalent")
MEANINGS: dict[Verdict, str] = {
    "faithful": "Octave's numbers, names and shapes",
    "equivalent": "Octave's numbers, under other names or conventions",
    "partial": "the main results are right, but something is missing or differs",
    "wrong": "a result differs from Octave's, or a function fails",
    "unfinished": "part of the exercise has not been written yet",
    "unchecked": "it cannot be judged here; a person must look",
}


@dataclass(frozen=True)
class Place:
    file: str | None = None
    cell: int | None = None
    line: int | None = None

    def __str__(self) -> str:
        steps = [self.file, self.cell and f"cell {self.cell}", self.line and f"line {self.line}"]
        return ", ".join(step for step in steps if step)

    def is_within(self, start: "Place", last_line: int) -> bool:
        same = (self.file, self.cell) == (start.file, start.cell)
        return same and (start.line or 0) <= (self.line or 0) <= last_line


@dataclass(frozen=True)
class Change:
    """Whole lines of an edit, from the place's line on."""

    place: Place
    old: tuple[str, ...]
    new: tuple[str, ...]


@dataclass(frozen=True)
class Shown:
    """A value, or a window on it, as text. Each cell says whether it differs from the other side's."""

    caption: str
    rows: tuple[tuple[tuple[str, bool], ...], ...]


@dataclass(frozen=True)
class Parting:
    """The line of the hand-in and the line of the original after which the two first hold different values."""

    place: Place
    original: Place | None
    sentence: str
    yours: Shown | None = None
    octaves: Shown | None = None
    chart: "Chart | None" = None


@dataclass(frozen=True)
class Finding:
    """One thing to tell the author. A note costs no points."""

    code: str
    message: str
    place: Place = Place()
    note: bool = False
    guide: str = ""
    located: Located | None = None
    fix: tuple[Change, ...] = ()  # empty unless it may be shown
    parting: Parting | None = None

    @property
    def guide_path(self) -> str | None:
        return f"docs/translating.md#{self.guide}" if self.guide else None

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message,
            **vars(self.place),
            "note": self.note,
            "located": self.located,
            "fix": [{**vars(change.place), "old": list(change.old), "new": list(change.new)} for change in self.fix],
            "guide": self.guide_path,
        }


@dataclass(frozen=True)
class Used:
    """Which definition stood for one of the exercise's functions, and how it was called."""

    function: str
    name: str
    place: Place
    convention: str
    verb: str = "Called"  # "Ran" for a loop, and "Found" where nothing could be run

    def __str__(self) -> str:
        arrays = "" if self.verb == "Found" else f"; arrays: {self.convention}"
        return f"{self.verb} {self.name} ({self.place}){arrays}."


@dataclass(frozen=True)
class Excerpt:
    place: Place
    lines: list[str]
    function: str = ""  # of the exercise, to which it belongs
    label: str = ""  # what its author knows a notebook's cell as, such as "In [3]"

    def holds(self, place: Place) -> bool:
        same = (place.file, place.cell) == (self.place.file, self.place.cell)
        return same and 0 <= (place.line or 0) - (self.place.line or 1) < len(self.lines)


@dataclass(frozen=True)
class Chart:
    """The hand-in's curve and Octave's, as (x, y) points."""

    title: str
    x_label: str
    y_label: str
    octave: list[tuple[float, float]]
    handin: list[tuple[float, float]]
    log_x: bool = False
    dots: bool = False


@dataclass(frozen=True)
class Row:
    """One function, variable or printed line of a script, beside its counterpart in the port."""

    status: Literal["agrees", "differs", "not compared", "no counterpart"]
    kind: Literal["function", "variable", "printed"]
    original: str  # its name or its text; empty for what only the port has
    original_place: Place
    port: str = ""
    port_place: Place = Place()
    detail: str = ""

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "kind": self.kind,
            "original": {"name": self.original, **vars(self.original_place)} if self.original else None,
            "port": {"name": self.port, **vars(self.port_place)} if self.port else None,
            "detail": self.detail,
        }


@dataclass
class Result:
    submission: str
    verdict: Verdict
    parts: dict[str, Status]
    points: dict[str, float]
    findings: list[Finding]
    extras: dict[str, Status] = field(default_factory=dict)
    used: list[Used] = field(default_factory=list)
    answered_by: str = ""
    excerpts: list[Excerpt] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    log: list[str] = field(default_factory=list)  # what was run, seen and tried, for --explain
    exercise: str = ""  # its title
    originals: list[Excerpt] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)  # where the original is a script

    @property
    def passed(self) -> bool:
        return self.verdict in PASSING

    @property
    def compared(self) -> bool:
        """Whether anything at all was compared with Octave's answers."""
        return bool(self.rows) or any(used.verb != "Found" for used in self.used)

    @property
    def max_score(self) -> float:
        return round(sum(self.points.values()), 6)

    @property
    def score(self) -> float | None:
        if self.verdict == "unchecked":
            return None
        return round(sum((self.points[part] for part, got in self.parts.items() if got == "pass"), 0.0), 6)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "submission": self.submission,
            "verdict": self.verdict,
            "score": self.score,
            "max_score": self.max_score,
            "parts": self.parts,
            "extras": self.extras,
            "findings": [finding.to_json() for finding in self.findings],
            "functions": [
                {"function": u.function, "name": u.name, **vars(u.place), "convention": u.convention} for u in self.used
            ],
            "answered_by": self.answered_by,
            **({"comparison": [row.to_json() for row in self.rows]} if self.rows else {}),
        }

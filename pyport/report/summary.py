"""What grading a class gives, and how the terminal shows it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pyport.report.gradebook import Record
from pyport.report.text import one_line
from pyport.result import MEANINGS


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


@dataclass(frozen=True)
class Grades:
    results: list[Record]  # as in results.json
    system: str  # canvas, moodle, blackboard, brightspace, gradescope or folder
    unassigned: list[str]
    checked: int
    unchanged: int  # in the download, but as at the last run
    absent: int  # not in the download, and kept from an earlier one
    notes: list[str]  # how the class has changed, and what the import needs
    files: list[Path]
    kept: list[tuple[Path, Path]]  # a file that was not ours to replace, and where the new one went
    bad_rows: list[str]  # those of decisions.csv that were not used, each with the reason

    def __str__(self) -> str:
        counts = Counter(record["verdict"] for record in self.results)
        verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in MEANINGS if counts[verdict])
        lines = [
            f"{len(self.results)} students ({self.system}): {verdicts}",
            f"{self.checked} checked, {self.unchanged} unchanged since the last run",
        ]
        if self.absent:
            lines[-1] += f", {self.absent} kept from earlier runs (--drop-absent drops those)"
        if self.unassigned:
            lines.append(f"Belonging to nobody: {listed(self.unassigned)}")
        return "\n".join(map(one_line, [*lines, *(f"Wrote {file}" for file in self.files), *self.notes]))

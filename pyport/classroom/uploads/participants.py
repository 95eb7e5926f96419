"""Which rows of Moodle's worksheet are whose. An id alone is not enough, since a team's may equal a student's."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pyport.classroom.uploads.worksheet import Worksheet
from pyport.errors import PyportError
from pyport.handin.files import composed
from pyport.report.gradebook import Label, score_text, shown


@dataclass(frozen=True)
class Participants:
    sheet: Worksheet
    ids: dict[Label, list[str]]  # the participant ids behind each hand-in
    teams: bool


def find_participants(sheet: Worksheet, labels: Sequence[Label], system: str, max_score: float) -> Participants:
    if system != "moodle":
        raise PyportError(f"--worksheet is for a class from Moodle, and this one is from {system}.")
    if sheet.maximum is not None and abs(sheet.maximum - max_score) > 0.005:
        raise PyportError(
            f"The maximum grade in {sheet.path} is {score_text(sheet.maximum)}, but the points add up to "
            f"{score_text(max_score)}. Give --points that add up to {score_text(sheet.maximum)}."
        )
    alone = _individuals(sheet, labels)
    teams = max((_members(sheet, labels, column) for column in sheet.team), key=len, default={})
    if not (alone or teams):
        raise PyportError(
            f"Nobody in {sheet.path} has the name and id of anyone who handed in, such as {shown(labels[0])}. "
            "Export the worksheet from the same assignment as the download, and keep its columns."
        )
    return Participants(sheet, max(alone, teams, key=len), len(teams) > len(alone))


def _as_in_file_name(name: str) -> str:
    """Moodle drops some characters from a name before it goes into a file's."""
    kept = re.sub(r"""amp;|[&<>"`|':\\/*?]""", "", html.unescape(composed(name)))
    return " ".join(kept.replace("_", " ").casefold().split())


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", _as_in_file_name(name)))


def _individuals(sheet: Worksheet, labels: Sequence[Label]) -> dict[Label, list[str]]:
    ids = Counter(id_ for _, id_ in labels)
    all_alike = len(labels) > 1 and len({name for name, _ in labels}) == 1
    found = {}
    for name, id_ in labels:
        if ids[id_] == 1 and (row := sheet.rows.get(id_)):
            is_blind = all_alike or _words(name) == _words(sheet.word)
            # A site may put a user name or a group's name in front of the person's.
            listed = row[sheet.name]
            agrees = _words(listed) <= _words(name) if _words(listed) else listed.strip() == name.strip()
            if is_blind or agrees:
                found[name, id_] = [id_]
    return found


def _members(sheet: Worksheet, labels: Sequence[Label], column: int) -> dict[Label, list[str]]:
    """The rows that have each team's name in this column, where only one team on each side has that name."""
    listed: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for id_, row in sheet.rows.items():
        listed[_as_in_file_name(row[column])][row[column].strip()].append(id_)
    names = {label: _as_in_file_name(label[0]) for label in labels}
    counts = Counter(names.values())
    return {
        label: next(iter(listed[name].values()))
        for label, name in names.items()
        if name and counts[name] == len(listed[name]) == 1
    }

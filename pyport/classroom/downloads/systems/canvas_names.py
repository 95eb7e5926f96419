"""Split Canvas's file names: `<who>[_LATE]_<user id>_<attachment id>_<file>`.

`team_1_101_5001_ex1.py` is the group team_1 with ex1.py, or the student team with 5001_ex1.py.
The rest of the download usually tells which.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from pyport.classroom.student import Hints
from pyport.handin.files import Entry, composed
from pyport.report.gradebook import Label

_FILE = r"(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_REST = rf"(?P<late>_LATE|_late)?_(?P<id>\d{{1,20}})_{_FILE}"
_ANONYMOUS = re.compile(rf"(?s)(?P<late>LATE_|late_)?(?P<name>anon_[A-Za-z0-9]{{5}})(?P<id>)_{_FILE}")
_PERSON = re.compile(rf"(?s)(?P<name>[^/]*?){_REST}")
_AFTER_GROUP = re.compile(rf"(?s){_REST}")
_GROUP_WORD = re.compile(r"(?i).*(team|gr(ou|u|oe)p+[eoa]?|[eé]quip[eo]|pair)")


@dataclass(frozen=True)
class Upload:
    entry: Entry
    name: str
    id: str  # empty while grading is anonymous
    late: bool
    attachment: int  # 0 for typed text and links
    file: str

    @property
    def label(self) -> Label:
        return self.name, self.id


def uploads(entries: list[Entry], hints: Hints) -> tuple[list[Upload], str]:
    """Every file that is named as Canvas does, and the doubt that remains."""
    certain, open_ = [], []
    for entry in entries:
        if match := _ANONYMOUS.fullmatch(entry.path):
            certain.append(_upload(entry, match["name"], match))
        elif match := _PERSON.fullmatch(entry.path):
            person = _upload(entry, match["name"], match)
            if not match["late"] and (longer := _AFTER_GROUP.fullmatch(entry.path, match.end("id"))):
                open_.append((person, _upload(entry, entry.path[: match.end("id")], longer)))
            else:
                certain.append(person)
    evidence, doubt = _Evidence(certain, open_, hints.known), ""
    for person, group in open_:
        is_group = evidence.is_group(person, group)
        if is_group is None and not hints.system:
            doubt = (
                f"In Canvas, {person.entry.origin} may be from the student {person.name} with id {person.id} "
                f"(--system canvas), or from the group {group.name} with id {group.id} (--system canvas-groups)."
            )
        certain.append(group if is_group or (is_group is None and hints.system == "canvas-groups") else person)
    return certain, doubt


def _upload(entry: Entry, name: str, match: re.Match[str]) -> Upload:
    attachment, file = int(match["attachment"] or 0), match["file"] or match["typed"]
    return Upload(entry, composed(name), match["id"], bool(match["late"]), attachment, file)


class _Evidence:
    def __init__(self, certain: list[Upload], open_: list[tuple[Upload, Upload]], known: Collection[Label]) -> None:
        self.owners = {*known, *(upload.label for upload in certain)}
        numbers = [upload.attachment for upload in certain if upload.attachment]
        # Attachments are numbered as they arrive, so those of one assignment lie close together.
        self.usual = range(min(numbers) // 2, max(numbers) * 2) if numbers else range(0)
        self.as_groups = Counter(group.attachment for _, group in open_)
        self.seconds: dict[Label, list[int]] = defaultdict(list)  # the second number in each of an owner's files
        self.firsts: dict[str, set[str]] = defaultdict(set)  # the first numbers that follow each name
        for person, _ in open_:
            self.seconds[person.label].append(person.attachment)
            self.firsts[person.name].add(person.id)

    def is_group(self, person: Upload, group: Upload) -> bool | None:
        """From the strongest evidence to the weakest; None if there is none."""
        if (group.label in self.owners) != (person.label in self.owners):
            return group.label in self.owners
        if len(seconds := self.seconds[person.label]) > 1:
            return len(set(seconds)) == 1  # a group keeps its id, while each attachment has its own
        if not group.attachment:
            return True  # nobody uploads a file that is called text.html
        if self.as_groups[group.attachment] > 1:
            return False
        if (group.attachment in self.usual) != (person.attachment in self.usual):
            return group.attachment in self.usual
        has_siblings, is_small = len(self.firsts[person.name]) > 1, int(person.id) < 100
        if _GROUP_WORD.fullmatch(person.name) or (has_siblings and is_small):
            return True
        if not is_small and len(self.firsts) > 1 and len(self.firsts) > len(self.seconds) / 2:
            return False  # groups that are numbered share their word, and these names do not
        return None

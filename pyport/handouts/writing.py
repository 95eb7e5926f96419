"""`pyport handout`: the folder that students get, which is itself an exercise."""

import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pyport.errors import PyportError
from pyport.exercise import hiding, recorded
from pyport.exercise.folder import ANSWERS, FORMAT, WITHHELD
from pyport.exercise.model import Exercise
from pyport.files import write_atomically
from pyport.handin.files import is_debris
from pyport.handouts import starter
from pyport.locating import fresh
from pyport.preparation import answered_alone, chosen_exercise
from pyport.sandbox.host import Settings
from pyport.sandbox.limits import Limits
from pyport.tracing import originals

_TOML = (
    f"# Written by `pyport handout`. The cases and their answers are in {ANSWERS}.\nformat = {FORMAT}\nhandout = true\n"
)
_WITHHELD = """`pyport handout --no-reference` wrote this file. While it is here, no handout and no feedback shows the
.m files of this exercise. Delete it to show them again.
"""


@dataclass(frozen=True)
class Handout:
    folder: Path
    files: list[str]
    notes: list[str]  # on what was kept back

    def __str__(self) -> str:
        return "\n".join([f"Wrote {self.folder}: {', '.join(self.files)}", *self.notes])


def handout(
    out: str | os.PathLike[str],
    *,
    exercise: str | os.PathLike[str] | None = None,
    reference: bool = True,
    trust: bool = False,
    timeout: float = Limits.seconds,
) -> Handout:
    """Write what students get. Without `reference`, the .m files stay out of it, and out of all later feedback."""
    whole, folder = chosen_exercise(exercise), Path(out)
    if whole.answered_by:
        raise PyportError(f"{exercise} is a handout already. Give the exercise that it was made from.")
    if whole.script and not reference:
        raise PyportError("A script is itself the task, so it cannot be withheld. List the functions and their calls.")
    earlier = _earlier_files(folder)
    whole = answered_alone(whole, Settings(trust=trust, limits=Limits(timeout)))
    whole = replace(whole, withheld=whole.withheld or not reference)
    files = _files(whole)
    if whole.withheld and whole.answers_file and not whole.built_in:
        write_atomically(whole.answers_file.with_name(WITHHELD), _WITHHELD.encode())
    for name in earlier - files.keys():
        (folder / name).unlink()
    for name, content in files.items():
        write_atomically(folder / name, content)
    return Handout(folder, sorted(files), _kept_back(whole))


def _files(whole: Exercise) -> dict[str, bytes]:
    shown = hiding.visible(whole)
    shown = replace(shown, answered_by=shown.answered_by.replace("(live)", "(recorded)"))
    texts = {f"{name}.m": source for name, source in shown.sources.items()}
    if shown.script:
        texts[shown.script.file] = shown.script.source
    texts |= {"starter.py": starter.script(whole), "starter.ipynb": starter.notebook(whole), "exercise.toml": _TOML}
    files = {**shown.data, **{name: text.encode() for name, text in texts.items()}, **_for_locating(shown)}
    return files | {ANSWERS: recorded.content(shown, {name: _digest(each) for name, each in files.items()})}


def _for_locating(shown: Exercise) -> Mapping[str, bytes]:
    """Never a copy of a recorded file, which may be from before a case was hidden."""
    traces = {originals.FILE: originals.Originals(shown).recorded()} if shown.sources else {}
    return traces | {fresh.FILE: fresh.recorded(shown)}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _earlier_files(folder: Path) -> set[str]:
    """Those of an earlier handout. Any other file could be someone's work, or something that students may not see."""
    if folder.exists() and not folder.is_dir():
        raise PyportError(f"{folder} is a file. Give --out a new or an empty folder.")
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    ours = {}
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        listing = (folder / ANSWERS).read_bytes()
        ours = {**json.loads(listing)["files"], ANSWERS: _digest(listing)}
    found = set()
    for name in (path.as_posix() for path in paths if not any(map(is_debris, path.parts))):
        if name not in ours or ours[name] != _digest((folder / name).read_bytes()):
            raise PyportError(f"{folder / name} was edited or is not pyport's. Give --out a new or an empty folder.")
        found.add(name)
    return found


def _kept_back(whole: Exercise) -> list[str]:
    notes = []
    if count := sum(map(len, hiding.hidden_cases(whole).values())):
        files = [name for name in whole.data if name not in hiding.visible(whole).data]
        notes.append(f"Kept back: {', '.join([f'{count} hidden case' + 's' * (count > 1), 'the setup', *files])}.")
    if whole.withheld and whole.built_in:
        notes.append(
            "ex1's .m files are left out, but they come with pyport, so they are no secret. "
            "To keep them off the feedback pages, grade with --exercise and a copy of this folder."
        )
    elif whole.withheld and whole.answers_file:
        marker = whole.answers_file.with_name(WITHHELD)
        notes.append(f"The .m files are withheld, here and in all feedback, for as long as {marker} is there.")
    return notes

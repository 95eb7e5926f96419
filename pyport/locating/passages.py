"""Which of a hand-in's lines may be edited, and its code with edits made."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from pyport.adapting.evidence import Evidence
from pyport.handin import python
from pyport.handin.code import Block, Code, Definition
from pyport.handin.files import HandIn
from pyport.locating.syntax.passage import Passage
from pyport.locating.syntax.templates import LIBRARIES
from pyport.result import Place

_MOST_CHARACTERS = 20_000  # in one passage
_HARMLESS = LIBRARIES | {"range", "float", "int", "len", "list", "tuple", "dict"}


def _lines(code: Code, place: Place) -> list[str]:
    """A file or a cell as it is run, which in Python may be in newer syntax, line for line."""
    lines = code.lines(place)
    for module in code.modules.values() if isinstance(code, python.PythonCode) else ():
        for unit, piece in module.pieces:
            if (unit.file, unit.cell) == (place.file, place.cell):
                new = piece.text.split("\n")
                lines[piece.line - 1 : piece.line - 1 + len(new)] = new
    return lines


def _passage(code: Code, place: Place, last_line: int) -> Passage:
    return Passage(code.language, place, "\n".join(_lines(code, place)[(place.line or 1) - 1 : last_line]))


def _outermost(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if not any(other is not block and other.holds(block.place) for other in blocks)]


def of_blocks(code: Code, blocks: Sequence[Block]) -> list[Passage]:
    passages = (_passage(code, block.place, block.last_line) for block in _outermost(blocks))
    return [passage for passage in passages if len(passage.text) <= _MOST_CHARACTERS and passage.tree]


def of_function(code: Code, evidence: Evidence) -> list[Passage]:
    """The function and its helpers, after the constants that they read."""
    blocks = list(dict.fromkeys([evidence.block, *evidence.helpers]))
    slots = evidence.trial.adapter.slots if evidence.trial else ()
    wanted = {name for block in blocks for name in block.facts.outer_names} - {slot.spot[1] for slot in slots}
    return [*_constants(code, {block.place.file or "" for block in blocks}, wanted), *of_blocks(code, blocks)]


def of_loop(code: Code, evidence: Evidence) -> list[Passage]:
    """The function or the run of top-level lines that holds the loop, and its helpers."""
    place = evidence.block.place
    holders = [each for each in code.definitions if each.holds(place)]
    runs = [run for run in top_level(code, [place.file or ""]) if run.holds(place)]
    return [*runs, *of_blocks(code, list(dict.fromkeys([*holders, *evidence.helpers])))]


def near_loop(own: Sequence[Passage], evidence: Evidence) -> Callable[[Place], int | None]:
    """The doubt of each line: only the loop, its helpers and the lines that set its variables are edited."""
    setting = dict.fromkeys(assignments(own, evidence.block.facts.names), 1)
    return lambda place: 0 if any(b.holds(place) for b in (evidence.block, *evidence.helpers)) else setting.get(place)


def top_level(code: Code, files: Collection[str]) -> list[Passage]:
    """The statements outside every function, in runs."""
    runs = []
    for file, cell in (key for key in code.texts if key[0] in files):
        unit = Place(file, cell)
        defined = sorted(
            (d.place.line or 1, d.last_line) for d in code.definitions if replace(d.place, line=None) == unit
        )
        line = 1
        for first, last in [*defined, (len(code.lines(unit)) + 1, 0)]:
            runs += [_passage(code, replace(unit, line=line), first - 1)] if first > line else []
            line = max(line, last + 1)
    return [run for run in runs if len(run.text) <= _MOST_CHARACTERS and run.tree]


def _constants(code: Code, files: Collection[str], wanted: Collection[str]) -> list[Passage]:
    """The top-level lines that set the wanted names to plain numbers, or from other such names."""
    found: dict[str, Passage] = {}
    for run in top_level(code, files) if wanted and code.language == "python" else ():
        for node in run.tree.children if run.tree else ():
            if node.form == "assign" and node[0].label in wanted and node[1].names() <= _HARMLESS | found.keys():
                found[node[0].label] = Passage(code.language, run.place_at(node.start), node.text)
    return list(found.values())


def assignments(passages: Iterable[Passage], names: Collection[str]) -> list[Place]:
    return [
        passage.place_at(node.start)
        for passage in passages
        for node in passage.by_form["assign"]
        if node[0].root_name in names or (node[0].form in ("tuple", "list") and not node[0].names().isdisjoint(names))
    ]


def numpy_prefix(code: Code, place: Place) -> str:
    """What reaches one of NumPy's functions from a file."""
    text = "\n".join(text for (file, _), text in code.texts.items() if file == place.file)
    if imported := re.search(r"(?m)^import (?:[\w. ]+, *)*numpy(?: as (\w+)|(?![\w.]))", text):
        return f"{imported[1] or 'numpy'}."
    return "" if re.search(r"(?m)^from (numpy|pylab) import \*", text) else '__import__("numpy").'


def helper_names(code: Code, files: Collection[str]) -> list[str]:
    """The author's functions of one argument."""
    listed: Iterable[Definition] = (each for each in code.definitions if each.place.file in files and not each.owner)
    return list(dict.fromkeys(each.name for each in listed if len(each.parameters) == 1))[:8]


def edited(code: Code, passages: Iterable[Passage]) -> Code:
    """The whole hand-in with these passages changed."""
    units: dict[Place, list[str]] = {}
    for passage in sorted(passages, key=lambda each: each.place.line or 0, reverse=True):
        lines = units.setdefault(replace(passage.place, line=None), _lines(code, passage.place))
        lines[(passage.place.line or 1) - 1 : (passage.written or passage).last_line] = passage.text.split("\n")
    texts = {unit: "\n".join(lines) for unit, lines in units.items()}
    if isinstance(code, python.PythonCode):
        return python.with_texts(code, texts)
    from pyport.handin import octave

    files = {file: texts.get(Place(file), text).encode() for (file, _), text in code.texts.items()}
    own = {file: content for file, content in files.items() if file not in code.neighbours}
    return replace(octave.read(HandIn("", code=own, library=files), {}), data=code.data, main_data=code.main_data)

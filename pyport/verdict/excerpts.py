"""The code that a result's page shows: all that matters of the hand-in, and of the original."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pyport.bridge import mfile
from pyport.exercise.model import Exercise
from pyport.handin import notebook
from pyport.handin.code import Block, Code, Definition
from pyport.handin.files import HandIn
from pyport.handin.python import PythonCode
from pyport.handin.python_reach import statements_behind
from pyport.result import Excerpt, Place, Result, Used

_AROUND = 3  # lines, on each side of a finding's


def with_code(result: Result, exercise: Exercise, code: Code) -> Result:
    """Nobody knows yet what matters in an unchecked hand-in, so all of it is shown."""
    if result.verdict == "unchecked" or not result.used:
        units = [Place(file, cell, 1) for (file, cell), text in code.texts.items() if text.strip()]
        named = {each.place.file for each in result.findings}
        shown = [unit for unit in units if unit.file not in code.neighbours or unit.file in named]
        excerpts = [Excerpt(unit, "\n".join(code.lines(unit)).rstrip().split("\n")) for unit in shown]
        originals = []
    else:
        excerpts = _distinct([*_judged(result.used, code), *_around_findings(result, code)], code)
        originals = [*_originals(result, exercise), *_of_script(result, exercise)]
    labelled = [replace(each, label=code.labels.get((each.place.file or "", each.place.cell), "")) for each in excerpts]
    return replace(result, excerpts=labelled, originals=originals)


def with_files(result: Result, handin: HandIn) -> Result:
    """For a hand-in that was not judged at all. A person must read it, so its files are shown as they are."""
    excerpts = []
    for file, content in handin.code.items():
        texts: dict[int | None, str] = {None: mfile.decode(content)}
        if file.lower().endswith(".ipynb"):
            texts = {}
            with contextlib.suppress(ValueError):
                texts = {cell.number: cell.text for cell in notebook.read(content)[0]}
        excerpts += [
            Excerpt(Place(file, cell, 1), text.rstrip().split("\n")) for cell, text in texts.items() if text.strip()
        ]
    return replace(result, excerpts=excerpts)


def _judged(used: Iterable[Used], code: Code) -> Iterator[Excerpt]:
    """Each judged function or loop, and then the helpers and top-level lines of each."""
    every: list[Block] = [*code.definitions, *code.loops]
    blocks = [(each.function, block) for each in used for block in every if block.place == each.place]
    for function, block in blocks:
        yield replace(code.excerpt(block), function=function)
    for function, block in blocks:
        files = next((files for files in code.programs.values() if block.place.file in files), ())
        helpers = [each for each in code.with_helpers(block, files)[1:] if _is_live(each, block, code)]
        yield from (replace(code.excerpt(helper), function=function) for helper in helpers)
        for place, node in statements_behind(code, block, files) if isinstance(code, PythonCode) else ():
            if not hasattr(node, "body"):
                yield Excerpt(place, code.lines(place)[node.lineno - 1 : node.end_lineno], function)


def _is_live(helper: Block, user: Block, code: Code) -> bool:
    """Of several helpers with one name, those beside the code that uses them are meant."""
    name = helper.name if isinstance(helper, Definition) else ""
    files = {each.place.file for each in code.definitions if each.name == name}
    return helper.place.file == user.place.file or user.place.file not in files


def _around_findings(result: Result, code: Code) -> Iterator[Excerpt]:
    places = [each.place for each in result.findings] + [each.parting.place for each in result.findings if each.parting]
    for place in (place for place in places if place.line):
        yield Excerpt(place, code.lines(place)[(place.line or 1) - 1 : place.line])


def _distinct(excerpts: list[Excerpt], code: Code) -> list[Excerpt]:
    """No line twice. A finding's line that nothing else shows gets a few around it."""
    kept: list[Excerpt] = []

    def is_shown(place: Place, line: int) -> bool:
        return any(each.holds(replace(place, line=line)) for each in kept)

    for excerpt in excerpts:
        place, first = excerpt.place, excerpt.place.line or 1
        if not excerpt.lines or is_shown(place, first):
            continue
        if not excerpt.function:
            last, lines = first, code.lines(place)
            while first > max((place.line or 1) - _AROUND, 1) and not is_shown(place, first - 1):
                first -= 1
            while last < min((place.line or 1) + _AROUND, len(lines)) and not is_shown(place, last + 1):
                last += 1
            excerpt = Excerpt(replace(place, line=first), lines[first - 1 : last])
        kept = [each for each in kept if not excerpt.holds(each.place)] + [excerpt]
    functions = list(dict.fromkeys(each.function for each in kept))
    return sorted(kept, key=lambda e: (functions.index(e.function), e.place.file, e.place.cell or 0, e.place.line))


def _originals(result: Result, exercise: Exercise) -> Iterator[Excerpt]:
    """Each judged function's file, and then those that it needs, without the tests at their ends."""
    functions = list(dict.fromkeys(each.function for each in result.used))
    owners = {name: name for name in functions}
    for function in functions:
        owners = dict.fromkeys(mfile.needed(exercise.sources, [function]), function) | owners
    for name in sorted(filter(exercise.sources.__contains__, owners), key=lambda name: name not in functions):
        source = exercise.sources[name]
        last = max((each.last_line for each in mfile.signatures(source)), default=None)
        yield Excerpt(Place(f"{name}.m", None, 1), source.split("\n")[:last], owners[name])


def _of_script(result: Result, exercise: Exercise) -> Iterator[Excerpt]:
    """The lines of the original script from which the port parts, with a few around them."""
    places = [each.parting.original for each in result.findings if each.parting and each.parting.original]
    script = None if exercise.withheld else exercise.script
    if script and (lines := [place.line for place in places if place.file == script.file and place.line]):
        first = max(min(lines) - _AROUND, 1)
        yield Excerpt(Place(script.file, None, first), script.source.split("\n")[first - 1 : max(lines) + _AROUND])

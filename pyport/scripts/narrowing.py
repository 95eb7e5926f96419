"""Find the line and the cause of a fault at the top level, by the means that serve for functions.

On each side, the statements that lead to the value are put into a function that returns it, on their own lines.
"""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace

from pyport.adapting.bench import Bench
from pyport.errors import Interrupted, PyportError
from pyport.exercise import answers
from pyport.exercise.model import Absence, Exercise, Function, Part
from pyport.handin.files import HandIn
from pyport.handin.python import PythonCode
from pyport.locating.cause import SYMPTOMS
from pyport.result import Change, Finding, Place, Result
from pyport.scripts import likeness
from pyport.scripts.flow import Statement, Value
from pyport.scripts.matching import Match
from pyport.values.cases import Case

Judge = Callable[[HandIn, Exercise], Result]
_MOST_OUTPUTS = 4
_INDENT = "    "


def narrowed(told: Finding, faults: Sequence[Match], bench: Bench, engine: answers.Engine, judge: Judge) -> Finding:
    """`faults` begin with the one that was told. Its finding stands if no better one can be had."""
    first = faults[0]
    assert first.port
    together = [
        (match.original, match.port)
        for match in faults
        if match.port
        and (match.original.statement, match.port.statement) == (first.original.statement, first.port.statement)
        if match.original.name.isidentifier() and match.port.name.isidentifier()
    ][:_MOST_OUTPUTS]
    script = bench.exercise.script
    assert script
    name = script.file.removesuffix(".m")
    is_large = any(
        each.numbers and likeness.is_sample(each.numbers) for each in (first.original, *first.original.ancestors)
    )
    if first.original.is_solved:  # each side would go on from its own optimum
        return told
    if not (together and name.isidentifier() and name.isascii() and isinstance(bench.code, PythonCode)) or is_large:
        return told
    port = _Port(bench.code, name, [ours for _, ours in together])
    try:
        result = judge(
            port.handin, _answered(_original(bench.exercise, name, [theirs for theirs, _ in together]), engine)
        )
    except Interrupted:
        raise
    except PyportError:
        return told
    found = next((each for each in result.findings if not each.note), None)
    place = found and port.place_of(found.place)
    if not (found and place) or result.verdict != "wrong" or found.located == "result" or found.code == "raised":
        return told
    bench.log.append(f"The statements behind {first.port.name} were judged as a function, to find the line.")
    parting = found.parting if found.parting and port.place_of(found.parting.place) == found.parting.place else None
    cause = (
        found.message.partition(f"On {name},")[0].strip()
        if found.code not in SYMPTOMS
        else parting and parting.sentence
    )
    where = "" if place == told.place else f" It first shows at {told.place}."
    return replace(
        found,
        code=told.code if found.code in SYMPTOMS else found.code,
        message=f"{cause or ''} {told.message}{where}".strip(),
        place=place,
        fix=tuple(filter(None, map(port.change_of, found.fix))),
        parting=parting,
    )


def _behind(values: Sequence[Value]) -> list[Statement]:
    every = {each.statement.place: each.statement for value in values for each in (value, *value.ancestors)}
    return sorted(every.values(), key=lambda each: (each.place.cell or 0, each.place.line or 0))


def _original(exercise: Exercise, name: str, values: Sequence[Value]) -> Exercise:
    assert exercise.script
    outputs, lines = tuple(value.name for value in values), exercise.script.source.split("\n")
    wanted = {k for each in _behind(values) for k in range((each.place.line or 1) - 1, each.last_line)}
    body = "\n".join(line if k in wanted else "" for k, line in enumerate(lines[: max(wanted) + 1]))
    source = f"function [{', '.join(outputs)}] = {name}(), {body}\nend\n"
    parts = tuple(Part(output, 1) for output in outputs)
    function = Function(name, (), outputs, parts, (Case("", name),), Absence.UNFINISHED, meaning=None)
    sources = {**exercise.sources, name: source}
    return replace(exercise, sources=sources, functions=(function,), script=None, answers_file=None)


def _answered(exercise: Exercise, engine: answers.Engine) -> Exercise:
    return answers.load(exercise, answers.in_cache(answers.key(exercise))) or answers.live(exercise, engine)


class _Port:
    """The port with its program as one function, followed by the program's imports and definitions."""

    def __init__(self, code: PythonCode, name: str, values: Sequence[Value]) -> None:
        self.code, program = code, next(iter(code.programs))
        self.file = program.removesuffix(".ipynb").removesuffix(".py") + ".py"
        self._lines = [f"def {name}():"]
        self._places: dict[int, tuple[Place, int]] = {}  # of each line, with the spaces that it has gained
        module = code.modules[program]
        nodes = {replace(unit, line=node.lineno): node for unit, node, _ in reversed(module.statements)}
        lasting = {
            place: node
            for place, node in reversed(nodes.items())
            if isinstance(node, ast.Import | ast.ImportFrom)
            or (hasattr(node, "decorator_list") and not node.col_offset)
        }
        steps = [each for each in _behind(values) if each.place in nodes and each.place not in lasting]
        shared = {name for each in code.definitions for name in each.facts.outer_names}
        if shared := shared & {name for each in steps for name in each.sets}:
            self._lines.append(f"{_INDENT}global {', '.join(sorted(shared))}")
        for each in steps:
            self._add(each.place, nodes[each.place], _INDENT)
        self._lines.append(f"{_INDENT}return {', '.join(value.name for value in values)}")
        for place, node in lasting.items():
            self._add(place, node, "")
        others = {file: code.texts[file, None] for file in code.programs[program][1:] if (file, None) in code.texts}
        texts = {**others, self.file: "\n".join(self._lines)}
        self.handin = HandIn(program, {file: text.encode() for file, text in texts.items()}, dict(code.data))

    def _add(self, place: Place, node: ast.stmt, indent: str) -> None:
        first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])
        self._lines += [""] * (first - 1 - len(self._lines))
        for number in range(first, (node.end_lineno or first) + 1):
            line = self.code.line(replace(place, line=number))
            dropped = min(node.col_offset, len(line) - len(line.lstrip()))
            self._lines.append(indent + line[dropped:])
            self._places[len(self._lines)] = replace(place, line=number), len(indent) - dropped

    def place_of(self, place: Place) -> Place | None:
        """Where a line is in the port as it was written."""
        if place.file != self.file:
            return place if place.line else None
        return self._places[place.line][0] if place.line in self._places else None

    def change_of(self, change: Change) -> Change | None:
        if change.place.file != self.file:
            return change
        if change.place.line not in self._places:
            return None
        place, gained = self._places[change.place.line]
        old, new = (tuple(" " * -gained + line[max(gained, 0) :] for line in side) for side in (change.old, change.new))
        return Change(place, old, new)

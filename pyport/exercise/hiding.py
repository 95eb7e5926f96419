"""An exercise without what students may not see. A handout is made of this alone, and so is all feedback."""

import contextlib
import io
import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from pyport.bridge import mfile, statements
from pyport.errors import PyportError
from pyport.exercise import answers
from pyport.exercise.model import Exercise, Function, handle_texts
from pyport.exercise.reference import file_names
from pyport.values.cases import Case, Role


def hidden_cases(exercise: Exercise) -> dict[str, list[Case]]:
    """By the name of each function that has any."""
    return {f.name: cases for f in exercise.functions if (cases := f.cases_for(Role.HIDDEN))}


@lru_cache(maxsize=4)  # the same object for a whole class, since traces are kept with it
def visible(exercise: Exercise) -> Exercise:
    for case in (case for f in exercise.functions for case in f.refused if case.role is Role.HIDDEN):
        raise PyportError(f"Octave failed in the hidden call {case.label}: {case.refusal}")
    if hidden_cases(exercise):
        exercise = _without_hidden(exercise)
    if exercise.withheld and exercise.sources:
        return _without_originals(exercise)
    return exercise


def revealed(exercise: Exercise) -> Exercise:
    """For the assistant's own eyes: the hidden cases are like any others, and nothing is withheld."""

    def opened(case: Case) -> Case:
        return replace(case, role=Role.FULL) if case.role is Role.HIDDEN else case

    functions = tuple(replace(f, cases=tuple(map(opened, f.cases))) for f in exercise.functions)
    return replace(exercise, functions=functions, withheld=False)


def _without_originals(exercise: Exercise) -> Exercise:
    originals = mfile.needed(exercise.sources, [function.name for function in exercise.functions])
    for function in exercise.functions:
        if called := sorted(function.for_handles.keys() & originals.keys()):
            raise PyportError(f"{called[0]}.m cannot be withheld: a function handle for {function.name} calls it.")
    functions = tuple(replace(function, never_ran=()) for function in exercise.functions)
    return replace(exercise, functions=functions, sources={}, setup="", recorded_as=answers.key(exercise))


def _without_hidden(exercise: Exercise) -> Exercise:
    """The setup goes too, and the .m files that only it uses, as they may make the hidden arguments."""
    hidden = [case for cases in hidden_cases(exercise).values() for case in cases]
    functions = tuple(map(_with_visible_cases, exercise.functions))
    names = [function.name for function in functions]
    shown = _files_behind(exercise, [*names, *(case.source for f in functions for case in (*f.cases, *f.refused))])
    secret = _files_behind(exercise, [case.source for case in hidden]) - shown
    for case in hidden:
        if _files_called(exercise, [each for each in case.arguments if isinstance(each, str)]) & secret:
            raise PyportError(
                f"The hidden call {case.label} passes the name of a file, which a hand-in would have to be given. "
                "Pass what load reads from it."
            )
    data = {name: content for name, content in exercise.data.items() if name not in secret}
    return replace(exercise, functions=functions, setup="", sources=mfile.needed(exercise.sources, names), data=data)


def _with_visible_cases(function: Function) -> Function:
    """The lines that those never run may be just the ones that the hidden cases are for."""
    cases = tuple(case for case in function.cases if case.role is not Role.HIDDEN)
    given = (value for case in (*cases, *function.refused) for value in case.arguments)
    for_handles = mfile.needed(function.for_handles, [text for value in given for text in handle_texts(value)])
    return replace(function, cases=cases, for_handles=for_handles, never_ran=())


def _files_behind(exercise: Exercise, code: list[str]) -> set[str]:
    """The data files that some code reads, itself or through the statements of the setup on which it rests."""
    code = [*code]
    for node in reversed(statements.parse(exercise.setup)):
        text = exercise.setup[node.start : node.end]
        made = set(_variables_made(exercise, node, text))
        if any(made.intersection(re.findall(r"\w+", each)) for each in code):
            code.append(text)
    return _files_in(exercise, code)


def _variables_made(exercise: Exercise, node: statements.Node, text: str) -> Iterable[str]:
    for each in statements.walk([node]):
        if isinstance(each, statements.Statement):
            yield from each.sets
            if each.assignment is None and not each.keyword:  # a bare load, or a script
                for source in mfile.needed(exercise.sources, [text]).values():
                    yield from (name for inner in statements.statements(source) for name in inner.sets)
                for file in _files_in(exercise, [text]):
                    yield from _variables_in(file, exercise.data[file])


def _variables_in(file: str, content: bytes) -> list[str]:
    """What a bare `load` of a file sets, in each of Octave's formats but its own binary ones."""
    from scipy.io import whosmat

    with contextlib.suppress(Exception):  # SciPy has many ways to say that this is not a MAT file
        return [name for name, _, _ in whosmat(io.BytesIO(content))]
    return [PurePosixPath(file).stem, *(name.decode() for name in re.findall(rb"# name: (\w+)", content))]


def _files_in(exercise: Exercise, code: list[str]) -> set[str]:
    texts = [*code, *mfile.needed(exercise.sources, code).values()]
    return _files_called(exercise, [name for text in texts for name in file_names(text)])


def _files_called(exercise: Exercise, names: Collection[str]) -> set[str]:
    paths = {PurePosixPath(name + suffix).as_posix() for name in names for suffix in ("", ".mat")}
    return paths & exercise.data.keys()

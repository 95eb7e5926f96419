"""An exercise of one's own: a folder of .m files and data, with an exercise.toml."""

import tomllib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyport.bridge import mfile
from pyport.errors import PyportError
from pyport.exercise.conventions import KEYS, stated
from pyport.exercise.model import Absence, Exercise, Function, Part, case_of, outputs_asked, signature_of
from pyport.exercise.reference import named_files
from pyport.exercise.script_file import from_script, read_script
from pyport.values.cases import Case, Role
from pyport.values.tolerance import Tolerance

FORMAT = 1
ANSWERS = "answers.json"
WITHHELD = "reference-withheld.txt"  # left by `handout --no-reference`


class _BadKey(Exception):
    def __init__(self, key: str, problem: object) -> None:
        super().__init__(f"{key}: {problem}")


def read_exercise(folder: Path, originals: Path | None = None, data: Path | None = None) -> Exercise:
    """The .m files and the data are in the folder, unless they are said to be elsewhere."""
    file = folder if folder.suffix == ".toml" else folder / "exercise.toml"
    if not file.is_file():
        raise PyportError(f"{folder} is not an exercise: it has no exercise.toml.")
    try:
        table = tomllib.loads(mfile.decode(file.read_bytes()))
    except (ValueError, RecursionError) as error:  # tomllib lets Python's limit on the digits of a number through
        raise PyportError(f"{file}: {str(error).partition('; use sys.')[0]}") from None
    if table.get("handout") is True:
        from pyport.exercise import recorded

        return recorded.read(file.with_name(ANSWERS))
    try:
        return _exercise(table, file.parent, originals or file.parent, data or file.parent)
    except _BadKey as error:
        raise PyportError(f"{file}: {error}") from None


def _exercise(table: dict[str, Any], folder: Path, originals: Path, data_folder: Path) -> Exercise:
    if table.get("format") != FORMAT or isinstance(table["format"], bool):
        raise _BadKey("format", f"must be {FORMAT}, the format that this pyport reads")
    _only(table, "", ("format", "title", "setup", "rtol", "atol", "language", "functions", "script"))
    title = _typed(table.get("title", folder.resolve().name), "title", str, "text")
    setup = _typed(table.get("setup", ""), "setup", str, "text")
    tolerance = Tolerance(**{key: _amount(table[key], key) for key in ("rtol", "atol") if key in table})
    if "script" in table:
        exercise = _of_script(table, originals, tolerance)
        return replace(exercise, title=title, setup=setup, answers_file=folder / ANSWERS, needs_python=True)
    listed = _typed(table.get("functions"), "functions", dict, "one [functions.NAME] table for each function")
    if not listed:
        raise _BadKey("functions", "must have at least one function")
    sources = mfile.read_folder(originals)
    functions = tuple(_function(name, entry, sources, tolerance) for name, entry in listed.items())
    code = [setup, *listed, *(case.source for function in functions for case in function.cases)]
    sources = mfile.needed(sources, code)
    data = named_files([*code, *sources.values()], data_folder)
    exercise = Exercise(title, sources, data, setup, functions, tolerance, folder / ANSWERS)
    needs_python = _chosen(table.get("language", "any"), "language", {"any": False, "python": True})
    return replace(exercise, needs_python=needs_python, withheld=(folder / WITHHELD).exists())


def _of_script(table: dict[str, Any], folder: Path, tolerance: Tolerance) -> Exercise:
    name = _typed(table["script"], "script", str, 'the name of a script, such as "ex2.m"')
    if "functions" in table:
        raise _BadKey("functions", "cannot be listed beside a script, whose run gives them and their calls")
    script = read_script(folder / name) if Path(name).name == name and (folder / name).is_file() else None
    if script is None:
        raise _BadKey("script", f"there is no script {name} in this folder")
    return from_script(script, folder, tolerance)


def _function(name: str, entry: Any, sources: dict[str, str], tolerance: Tolerance) -> Function:
    key = f"functions.{name}"
    known = ("calls", "hidden", "points", "parts", "minor", "need", "rtol", "atol", "vary", *KEYS)
    _only(_typed(entry, key, dict, "a table"), f"{key}.", known)
    try:
        signature = signature_of(sources, name)
    except PyportError as error:
        raise _BadKey(key, error) from None
    calls = entry.get("calls")
    if not (isinstance(calls, list) and calls and all(isinstance(call, str | dict) for call in calls)):
        raise _BadKey(f"{key}.calls", f'must be a list of calls, such as ["{name}(1)"]')
    try:
        cases = tuple(_case(name, call, f"{key}.calls.") for call in calls)
        outputs = outputs_asked(signature, cases)
    except PyportError as error:
        raise _BadKey(f"{key}.calls", error) from None
    cases += _hidden(name, entry.get("hidden", []), f"{key}.hidden")

    points = entry.get("points", 1)
    if isinstance(points, dict):
        _only(points, f"{key}.points.", outputs)
        amounts = [_amount(points.get(output), f"{key}.points.{output}") for output in outputs]
    else:
        amounts = [_amount(points, f"{key}.points") / len(outputs)] * len(outputs)
    names = {output: name if len(outputs) == 1 else f"{name}.{output}" for output in outputs}
    names |= _typed(entry.get("parts", {}), f"{key}.parts", dict, "a table of names")
    minor = _typed(entry.get("minor", []), f"{key}.minor", list, "a list of outputs")
    _only(names, f"{key}.parts.", outputs)
    _only(dict.fromkeys(map(str, minor)), f"{key}.minor.", outputs)
    if set(minor) == set(outputs):
        raise _BadKey(f"{key}.minor", "must leave one output that is not minor")
    if not any(case.role in (Role.SHORT, Role.FULL) for case in cases):
        raise _BadKey(f"{key}.calls", "must have a call that decides")
    parts = tuple(
        Part(_typed(names[output], f"{key}.parts.{output}", str, "text"), amount, output in minor)
        for output, amount in zip(outputs, amounts, strict=True)
    )
    absence = _chosen(entry.get("need", "scored"), f"{key}.need", {each.value: each for each in Absence})
    function = Function(name, signature.parameters, outputs, parts, cases, absence)
    return _with_conventions(function, entry, tolerance)


def _with_conventions(function: Function, entry: dict[str, Any], tolerance: Tolerance) -> Function:
    key = f"functions.{function.name}"
    for word, has_parameters in KEYS.items():
        listed = _typed(entry.get(word, []), f"{key}.{word}", list, "a list of names")
        allowed = (*function.parameters * has_parameters, *function.outputs)
        _only(dict.fromkeys(map(str, listed)), f"{key}.{word}.", allowed)
    amounts = {word: _amount(entry[word], f"{key}.{word}") for word in ("rtol", "atol") if word in entry}
    return replace(
        function,
        tolerance=replace(tolerance, **amounts) if amounts else None,
        meaning=stated(function, entry),
        may_vary=_typed(entry.get("vary", True), f"{key}.vary", bool, "true or false"),
    )


def _hidden(name: str, calls: Any, key: str) -> tuple[Case, ...]:
    if not (isinstance(calls, list) and all(isinstance(call, str) for call in calls)):
        raise _BadKey(key, f'must be a list of calls, such as ["{name}(1)"]')
    try:
        return tuple(replace(case_of(name, call), role=Role.HIDDEN) for call in calls)
    except PyportError as error:
        raise _BadKey(key, error) from None


def _case(name: str, entry: str | dict[str, Any], prefix: str) -> Case:
    if isinstance(entry, str):
        return case_of(name, entry)
    _only(entry, prefix, ("call", "label", "role", "may_stop"))
    case = case_of(name, _typed(entry.get("call"), f"{prefix}call", str, "text"))
    roles = {role.name.lower(): role for role in Role if role is not Role.HIDDEN}
    return replace(
        case,
        label=_typed(entry.get("label", case.label), f"{prefix}label", str, "text"),
        role=_chosen(entry.get("role", "full"), f"{prefix}role", roles),
        may_stop=_typed(entry.get("may_stop", False), f"{prefix}may_stop", bool, "true or false"),
    )


def _chosen(word: Any, key: str, choices: dict[str, Any]) -> Any:
    if not isinstance(word, str) or word not in choices:
        raise _BadKey(key, f"must be one of {', '.join(choices)}")
    return choices[word]


def _only(table: dict[str, Any], prefix: str, known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            import difflib

            near = difflib.get_close_matches(key, known, 1)
            hint = f"did you mean {near[0]}?" if near else f"the keys here are {', '.join(known)}"
            raise _BadKey(prefix + key, f"unknown key; {hint}")


def _typed(value: Any, key: str, kind: type, description: str) -> Any:
    if not isinstance(value, kind):
        raise _BadKey(key, f"must be {description}")
    return value


def _amount(value: Any, key: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e300:
        raise _BadKey(key, "must be a number from 0 up")
    return float(value)

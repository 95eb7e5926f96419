"""The file that a student begins with, as a script and as a notebook."""

import itertools
import json
import keyword
import re
import textwrap
from typing import Any

import numpy as np

from pyport.bridge import lexer, mfile
from pyport.exercise.model import Exercise, Function
from pyport.values.cases import Role

_IMPORTS = "import numpy as np"


def script(exercise: Exercise) -> str:
    folder = "" if exercise.built_in else "    from pathlib import Path\n\n"
    call = _check(exercise, "__file__", "Path(__file__).parent")
    ending = f'if __name__ == "__main__":\n{folder}    import pyport\n\n    print({call})\n'
    top = f"{_docstring(_task(exercise, 'Run this file'))}\n\n{_IMPORTS}"
    return "\n\n\n".join([top, *_blanks(exercise), ending])


def notebook(exercise: Exercise) -> str:
    check = "import pyport\n\n" + _check(exercise, '"starter.ipynb"', '"."')
    code = [_IMPORTS, *_blanks(exercise), check]
    task = re.sub(
        r"([\\`*_<>\[\]$])",
        r"\\\1",
        _task(exercise, "Save, and run the last cell" if exercise.script else "Run the last cell"),
    )
    cells: list[dict[str, Any]] = [{"cell_type": "markdown", "source": f"# {task}"}]
    cells += [{"cell_type": "code", "source": text, "execution_count": None, "outputs": []} for text in code]
    whole = {
        "cells": [{"id": f"cell-{k}", "metadata": {}, **cell} for k, cell in enumerate(cells, 1)],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(whole, indent=1) + "\n"


def _task(exercise: Exercise, how: str) -> str:
    what = "Write each function below in Python" if exercise.withheld else "Translate each function's .m file to Python"
    if exercise.script:
        what = f"Translate {exercise.script.file} and its functions to Python"
    return f"{exercise.title}\n\n{what}. {how} to check your work."


def _blanks(exercise: Exercise) -> list[str]:
    rest = [f"# Translate {exercise.script.file} itself here."] if exercise.script else []
    return [*(_blank(exercise, function) for function in exercise.functions), *rest]


def _check(exercise: Exercise, file: str, folder: str) -> str:
    """pyport has its own copy of ex1, so that check needs no file. A whole program is run from its file."""
    if exercise.script:
        return f"pyport.check({file}, exercise={folder}, trust=True)"
    names = [_python_name(function.name) for function in exercise.functions]
    return f"pyport.check({', '.join(names + [f'exercise={folder}'] * (not exercise.built_in))})"


def _python_name(name: str) -> str:
    return name + "_" * keyword.iskeyword(name)


def _blank(exercise: Exercise, function: Function) -> str:
    names = [_python_name(name) if name.isidentifier() else f"_{k}" for k, name in enumerate(function.parameters, 1)]
    cases = function.cases_for(Role.SHORT, Role.FULL)
    required = min(len(case.arguments) for case in function.cases)
    header = ", ".join(name + "=None" * (k >= required) for k, name in enumerate(names))
    outputs = list(map(_python_name, function.outputs))
    notes = [
        *["This one is optional, and has no points."] * (not function.scored),
        *[f"In one case it is given {_sizes(names, cases[0].arguments)},"] * bool(cases[0].arguments),
        f"{'and' if cases[0].arguments else 'It'} returns {_sizes(outputs, cases[0].expected)}.",
    ]
    body = [*(f"# {line}" for note in notes for line in textwrap.wrap(note, 110)), "raise NotImplementedError"]
    if task := help_text(exercise.sources.get(function.name, "")):
        body.insert(0, _docstring(task))
    return f"def {_python_name(function.name)}({header}):\n" + textwrap.indent("\n".join(body), "    ")


def _sizes(names: list[str], values: tuple[Any, ...]) -> str:
    def size(value: Any) -> str:
        if isinstance(value, np.ndarray):
            return "a number" if value.size == 1 else " x ".join(map(str, value.shape))
        words = ((str, "text"), (dict, "a dict"), (list, "a list"))
        return next((word for kind, word in words if isinstance(value, kind)), "a function")

    return ", ".join(f"{name} ({size(value)})" for name, value in zip(names, values, strict=False))


def _docstring(text: str) -> str:
    escaped = re.sub(r'"(?="|\Z)', r'\\"', text.replace("\\", "\\\\").replace("\0", ""))
    return f'"""{escaped}\n"""' if "\n" in text else f'"""{escaped}"""'


def help_text(source: str) -> str:
    """The first run of comment lines that is no copyright notice, above a function's first statement."""
    function = next(iter(mfile.functions(source)), None)
    if function is None:
        return ""
    end = function.body[0].start if function.body else function.end
    comments = [token for token in lexer.tokens(source) if token.kind == "comment" and token.start < end]
    numbered = enumerate(source.split("\n"), 1)
    within = {token.line + k for token in comments for k in range(token.text.rstrip("\n").count("\n") + 1)}
    within -= set(range(function.head.line, function.head.last_line + 1))
    for is_comment, run in itertools.groupby(numbered, key=lambda pair: pair[0] in within):
        lines = [re.sub(r"^\s*[%#]+([{}]\s*$)?", "", line).rstrip() for _, line in run]
        first, _, rest = "\n".join(lines).strip().partition("\n")
        if is_comment and first and not first.startswith(("Copyright", "Author", "SPDX")):
            return f"{first}\n{textwrap.dedent(rest)}".strip()
    return ""

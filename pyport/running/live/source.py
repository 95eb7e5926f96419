"""Live functions as a hand-in's code: each cell or file that they came from, with all else in it blanked."""

import ast
import linecache
import os
import re
import sys
import types
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pyport.handin import python, python_text
from pyport.handin.code import Definition
from pyport.handin.files import HandIn
from pyport.running.live.reach import Reach

_NO_SOURCE = "# Python has kept no source for this."
ELSEWHERE = "the functions given"  # the unit of those that no definition shows, one to a line


@dataclass
class LiveCode(python.PythonCode):
    given: Sequence[Callable[..., Any]] = ()
    names: Sequence[list[str]] = ()  # that each given one has in its author's namespace
    reach: Reach = field(default_factory=lambda: Reach(()))
    units: Mapping[str, str] = field(default_factory=dict)  # our name for each file or cell, by Python's
    homes: Mapping[types.FunctionType, str] = field(default_factory=dict)  # the unit of each function
    found: Mapping[types.FunctionType, Definition] = field(default_factory=dict)


def read(given: Sequence[Callable[..., Any]], data: Mapping[str, bytes]) -> LiveCode:
    reach = Reach(given)
    units: dict[str, str] = {}
    texts: dict[str, str] = {}
    for file in dict.fromkeys(function.__code__.co_filename for function in reach.functions):
        label = _label(file)
        units[file] = label if label not in texts else f"{label} ({len(texts) + 1})"
        texts[units[file]] = _kept(file, [each for each in reach.functions if each.__code__.co_filename == file])
    texts[ELSEWHERE] = "\n".join(f"# {getattr(each, '__name__', type(each).__name__)!r}" for each in given)
    written = python.read(HandIn("", code={label: text.encode() for label, text in texts.items()}), data)
    written = replace(written, programs={next(iter(texts)): list(texts)})
    homes = {function: units[function.__code__.co_filename] for function in reach.functions}
    found = {f: each for f, unit in homes.items() if (each := _definition(f.__code__, unit, written.definitions))}
    # IPython keeps its recent results in _, __ and _7.
    variables = [pair for each in reach.namespaces for pair in each.items() if not re.fullmatch(r"_+\d*", pair[0])]
    names = [[name for name, value in variables if value is function] for function in given]
    return LiveCode(**vars(written), given=given, names=names, reach=reach, units=units, homes=homes, found=found)


def _definition(code: types.CodeType, unit: str, definitions: Sequence[Definition]) -> Definition | None:
    """A decorated function's code begins above its `def`."""
    for each in definitions:
        below = (each.place.line or 0) - code.co_firstlineno
        is_named = each.name == code.co_name or (code.co_name == "<lambda>" and not below)
        if each.place.file == unit and below >= 0 and is_named:
            return each
    return None


def _label(file: str) -> str:
    """In a notebook, what stands beside the cell."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    named = getattr(getattr(shell, "compile", None), "format_code_name", lambda _: None)(file)
    return str(named[1]).replace("In[", "In [") if named else os.path.basename(file)


def _kept(file: str, functions: list[types.FunctionType]) -> str:
    """The imports, and the statements that made these functions. The rest may have been replaced since."""
    linecache.checkcache(file)
    lines = "".join(linecache.getlines(file, functions[0].__globals__)).split("\n")
    starts = {function.__code__.co_firstlineno for function in functions}
    kept: set[int] = set()
    for piece in python_text.pieces("\n".join(lines)):
        for node in piece.tree.body if piece.tree else ():
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            span = range(first, (node.end_lineno or 0) + 1)
            if isinstance(node, ast.Import | ast.ImportFrom) or starts.intersection(span):
                kept.update(span)
    return "\n".join(line if number in kept else "" for number, line in enumerate(lines, 1)) if kept else _NO_SOURCE

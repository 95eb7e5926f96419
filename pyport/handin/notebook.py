"""The code in a notebook, as IPython takes it."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from pyport.bridge.mfile import decode

_RUNS_ITS_BODY = ("time", "timeit", "capture", "prun")


@dataclass(frozen=True)
class Cell:
    number: int  # counting text cells too
    text: str  # as it is shown
    python: str  # what runs or is written, on the same lines
    writes: str = ""  # the file that it writes, if it is not run
    label: str = ""  # what stands beside it in Jupyter, once it has been run


def read(content: bytes) -> tuple[list[Cell], int | None]:
    """The cells of Python, and the major version of the Python that last ran them. Raises ValueError."""
    try:
        notebook = json.loads(content)
        every = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        cells = [
            replace(_cell(number, _source(cell)), label=_label(cell))
            for number, cell in enumerate(every, 1)
            if cell["cell_type"] == "code"
        ]
        language = notebook.get("metadata", {}).get("language_info", {})
        version, is_python = str(language.get("version")), "python" in language.get("name", "python").lower()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a whole notebook") from None
    return cells if is_python else [], {"2": 2, "3": 3}.get(version[:1])


def _source(cell: dict[str, Any]) -> str:
    return decode("".join(cell.get("source", cell.get("input", ""))).encode(errors="replace"))


def _label(cell: dict[str, Any]) -> str:
    count = cell.get("execution_count", cell.get("prompt_number"))
    return f"In [{count}]" if type(count) is int else ""


def _cell(number: int, text: str) -> Cell:
    magic = re.match(r"\s*%%(\w+)(.*)", text)
    if magic is None:
        return Cell(number, text, _unindented(text))
    body = "\n" * magic[0].count("\n") + text[magic.end() :]
    if magic[1] in ("writefile", "file") and (words := magic[2].split()):
        return Cell(number, text, body, words[-1].strip("\"'").removeprefix("./"))
    return Cell(number, text, _unindented(body) if magic[1] in _RUNS_ITS_BODY else "")


def _unindented(text: str) -> str:
    """IPython takes the first line's indentation off every line that has it, and the prompts off pasted code."""
    first = next((line for line in text.split("\n") if line.strip() and not line.lstrip().startswith("#")), "")
    indent = first[: len(first) - len(first.lstrip())]
    pasted = re.match(r"\s*(>>>|In \[\d+\]:)", first)
    prompts = r"(?:>>> ?|\.\.\. |In \[\d+\]: ?| *\.{3,}: ?)?" if pasted else ""
    return re.sub(rf"(?m)^{indent}{prompts}", "", text) if indent or pasted else text

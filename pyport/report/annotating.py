"""Feedback inside a file of the student's own. Canvas returns it under that file's name, so it must stay valid."""

import codecs
import io
import json
import posixpath
import re
import textwrap
import zipfile
from collections.abc import Callable
from typing import Any

from pyport.report.explaining import for_student, meaning
from pyport.report.gradebook import Record
from pyport.report.scores import score_sentences, verdict_meaning
from pyport.report.text import WIDTH, inert, one_line
from pyport.result import Finding, Place

_COMMENT_MARKS = {".py": "# ", ".m": "% ", ".txt": "", ".md": "    "}
_PAGE_CARRIERS = (".html", ".htm", ".zip")
_LARGEST_WITH_OUTPUTS = 100_000  # bytes of a notebook
# Python looks for an encoding in the first two lines, so nobody else's text may stand there.
_HEADING = ("Feedback on your hand-in", "=" * 24)
_FIRST_LINES = re.compile(rb"(?:(?:[ \t\r]*(?:#.*)?\n)?[ \t]*#.*coding[:=].*\n|#!.*\n)?")


def _kind(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def can_carry(name: str) -> bool:
    return _kind(name) in (*_COMMENT_MARKS, ".ipynb", *_PAGE_CARRIERS)


def carries_page(name: str) -> bool:
    return _kind(name) in _PAGE_CARRIERS


def with_page(name: str, page: bytes) -> bytes:
    if _kind(name) != ".zip":
        return page
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("feedback.html"), page)
    return content.getvalue()


def slimmed(name: str, own: bytes) -> bytes:
    """A large notebook goes back without its outputs, or a class's zip would be too large to upload."""
    if _kind(name) != ".ipynb" or len(own) <= _LARGEST_WITH_OUTPUTS:
        return own
    notebook, cells = _notebook(own)
    for cell in cells:
        if "outputs" in cell:
            cell["outputs"] = []
    return json.dumps(notebook).encode()


def annotated(name: str, own: bytes, record: Record) -> bytes:
    """The student's file, which may be empty, with the score and the findings on top."""
    if _kind(name) == ".ipynb":
        return _with_cell(own, record)
    if own.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        own = own.decode("utf-16", errors="replace").encode()
    code = own.removeprefix(codecs.BOM_UTF8)
    source = code.decode(errors="replace")
    lines = _letter(record, lambda _: source)
    ending = "\r\n" if b"\r\n" in code else "\n"
    comments = "".join(f"{_COMMENT_MARKS[_kind(name)]}{line}".rstrip() + ending for line in lines) + ending
    first = _FIRST_LINES.match(code) if _kind(name) == ".py" else None
    start = len(own) - len(code) + (first.end() if first else 0)
    is_utf8 = source.encode() == code and not re.search(rb"(?i)coding[:=]\s*+(?!utf-?8)", own[:start])
    return own[:start] + comments.encode("utf-8" if is_utf8 else "ascii", "backslashreplace") + own[start:]


def _notebook(own: bytes) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The notebook and its list of cells, or an empty one if it is broken."""
    try:
        notebook = json.loads(own)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        if isinstance(cells, list) and all(isinstance(cell, dict) for cell in cells):
            return notebook, cells
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    cells = []
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, cells


def _with_cell(own: bytes, record: Record) -> bytes:
    notebook, cells = _notebook(own)

    def source_of(number: int | None) -> str:
        source = cells[number - 1].get("source", "") if number and number <= len(cells) else ""
        return "".join(map(str, source)) if isinstance(source, list) else str(source)

    text = "\n".join(_letter(record, source_of))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])  # within it, nothing is markup
    cell = {"cell_type": "markdown", "metadata": {}, "source": f"{fence}text\n{text}\n{fence}"}
    if notebook.get("nbformat_minor") in range(5, 100):  # from then on, each cell needs an id of its own
        cell["id"] = f"feedback-{len(cells)}"
    cells.insert(0, cell)
    return json.dumps(notebook).encode() + b"\n"


def _letter(record: Record, source_of: Callable[[int | None], str]) -> list[str]:
    """The lines of the feedback. `source_of` gives the text of the carrying file, or of one of its cells."""
    parts = ", ".join(f"{name}: {status}" for name, status in record["parts"].items())
    lines = [*_HEADING, *_wrapped(f"{record['verdict']}: {verdict_meaning(record)}.")]
    lines += [*_wrapped(" ".join(score_sentences(record))), *_wrapped(parts)]
    if comment := record.get("decision", {}).get("comment"):
        lines += ["", "Comment:", *_wrapped(comment, "   ")]
    for number, found in enumerate(record["findings"], 1):
        place = Place(found.get("file"), found.get("cell"), found.get("line"))
        about = ", ".join(filter(None, [found["code"], str(place), found["note"] and "a note, which costs no points"]))
        lines += ["", one_line(f"{number}. {meaning(found['code'])} ({about})")]
        if place.line and place.file == record.get("upload_file"):
            quoted = re.split(r"\r\n?|\n", source_of(place.cell))[place.line - 1 : place.line]
            lines += [f"   > {one_line(line.strip()[:200])}" for line in quoted if line.strip()]
        lines += _wrapped(for_student(Finding(found["code"], found["message"])), "   ")
        for change in found.get("fix", ()):  # there is none without --show-fix
            sides = ("-", change["old"]), ("+", change["new"])
            lines += [f"   {sign} {one_line(line)}" for sign, side in sides for line in side]
    if any(found.get("line") for found in record["findings"]):
        lines += ["", "Lines and cells are numbered as you handed them in, without this text."]
    return lines


def _wrapped(text: str, indent: str = "") -> list[str]:
    lines = []
    for line in inert(text).split("\n"):
        fits = len(line) <= WIDTH
        lines += [line] if fits else textwrap.wrap(line, WIDTH, break_long_words=False, break_on_hyphens=False)
    return [indent + line for line in lines]

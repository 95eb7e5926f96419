"""From a .py file or a notebook to top-level statements. What cannot be parsed spoils only itself."""

import ast
import json
import re
import textwrap
from collections.abc import Iterator

from pyport.bridge.mfile import decode
from pyport.handin.statement import Statement, parse

_STRING_OR_COMMENT = re.compile(
    r"#[^\n]*" + "".join(rf"|{q * 3}(?:\\.|[^\\])*?(?:{q * 3}|\\?\Z)|{q}(?:\\.|[^{q}\\\n])*+{q}?" for q in "\"'"),
    re.DOTALL,
)
_PRINT = re.compile(r"(?:^\s*+|[:;]\s*+)(print(?:\s++[^\s(=.,)]|['\"]|\s*>>)[^;]*)")
_MAGIC = re.compile(r"\s*+[%!?]|[\w.]++\?++\s*$|[\w,\s]++=\s*[%!]|(pip|conda|cd|ls|pwd)( ++[\w\"'./~-].*)?$")
_PYTHON_CELLS = ("time", "timeit", "capture", "writefile", "file", "prun")


def cells(path: str, content: bytes) -> list[tuple[int | None, str]]:
    """The source of a file, or of each code cell with its position in the notebook. Raises ValueError."""
    if not path.lower().endswith(".ipynb"):
        if b"\0" in content:
            raise ValueError("it is not UTF-8 text")
        return [(None, decode(content))]
    try:
        notebook = json.loads(content)
        every = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        return [
            (number, decode("".join(cell.get("source", cell.get("input", ""))).encode(errors="replace")))
            for number, cell in enumerate(every, 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a whole notebook") from None


def statements(text: str, cell: int | None) -> tuple[list[Statement], bool]:
    """The statements of one file or cell, and whether it has Python 2's print."""
    if cell is not None:
        magic = re.match(r"\s*%%(\w+)", text)
        if magic and magic[1] not in _PYTHON_CELLS:
            return [], False
        text = textwrap.dedent(text)
    if (tree := parse(text)) is not None:
        return list(_split(tree.body, text.split("\n"), cell, 0)), False
    found: list[Statement] = []
    blocks, python2 = _blocks(text)
    for offset, block in blocks:
        if (tree := parse(block)) is not None:
            found += _split(tree.body, block.split("\n"), cell, offset)
        else:
            found.append(Statement(block.rstrip(), cell, offset + 1, None))
    return found, python2


def _split(
    nodes: list[ast.stmt], lines: list[str], cell: int | None, offset: int, guarded: bool = False
) -> Iterator[Statement]:
    for node in nodes:
        if isinstance(node, ast.If) and "__name__" in lines[node.lineno - 1]:
            yield from _split(node.body, lines, cell, offset, guarded=True)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            # One name at a time, so that a missing module takes no other with it.
            for alias in node.names:
                start = "" if isinstance(node, ast.Import) else f"from {'.' * node.level}{node.module or ''} "
                source = f"{start}import {alias.name}" + (f" as {alias.asname}" if alias.asname else "")
                single = (
                    ast.Import([alias])
                    if isinstance(node, ast.Import)
                    else ast.ImportFrom(node.module, [alias], node.level)
                )
                yield Statement(source, cell, node.lineno + offset, single, guarded)
        else:
            first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])
            own = lines[first - 1 : node.end_lineno]
            own[-1] = own[-1].encode()[: node.end_col_offset].decode()
            if own[0].encode()[: node.col_offset].strip():
                own[0] = own[0].encode()[node.col_offset :].decode()
            source = "\n".join(own)
            if not isinstance(node, ast.ClassDef) and re.search(r"\n[ \t]+def ", source):
                inner = [each for each in getattr(node, "body", ()) if isinstance(each, ast.FunctionDef)]
                for statement in _split(list(inner), lines, cell, offset, guarded):
                    statement.nested = True
                    yield statement
            yield Statement(source, cell, first + offset, node, guarded, offset)


def _mask(match: re.Match[str]) -> str:
    return (" " if match[0][0] == "#" else "'") * len(match[0])


def _logical_lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line with its continuations, and the same with strings and comments masked."""
    masked = _STRING_OR_COMMENT.sub(_mask, text)
    start = end = depth = 0
    for piece in masked.split("\n"):
        if depth > 0 and re.match(r"(def|class|import) ", piece):  # a bracket that is never closed
            yield text[start : end - 1], masked[start : end - 1]
            start, depth = end, 0
        if start < end or not _MAGIC.match(piece):
            depth += sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))
        end += len(piece) + 1
        if depth <= 0 and not piece.endswith("\\"):
            yield text[start : end - 1], masked[start : end - 1]
            start, depth = end, 0
    if start < end:
        yield text[start:], masked[start:]


def _without_magic(line: str) -> str:
    indent = line[: len(line) - len(line.lstrip())]
    if timed := re.match(r"\s*%time(?:it)? +(\w.*)", line, re.DOTALL):
        return indent + timed[1]
    if re.match(r"%pylab", line):
        return "from pylab import *; import numpy as np; import numpy"
    if run := re.match(r"%run +(?:-\w +)*[\"']?(?:\./)?([\w/]+)", line):
        return f"from {run[1].replace('/', '.')} import *"
    return indent + "pass" + "\n" * line.count("\n")


def _blocks(text: str) -> tuple[list[tuple[int, str]], bool]:
    """Top-level blocks with the number of lines before each, rid of magics and print statements."""
    blocks: list[tuple[int, list[str]]] = []
    offset, python2, decorated = 0, False, False
    for line, masked in _logical_lines(text):
        if not blocks or (re.match(r"(?!(else|elif|except|finally)\b)\S", masked) and not decorated):
            blocks.append((offset, []))
        decorated = masked.startswith("@") or (decorated and not masked.strip())
        offset += line.count("\n") + 1
        if _MAGIC.match(masked):
            line = _without_magic(line)
        else:
            for printing in reversed(list(_PRINT.finditer(masked))):
                start, end = printing.span(1)
                line = line[:start] + "(" + "\n" * line.count("\n", start, end) + ")" + line[end:]
                python2 = True
        blocks[-1][1].append(line)
    return [(offset, "\n".join(lines)) for offset, lines in blocks], python2

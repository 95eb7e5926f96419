"""From Python source to blocks that today's Python can parse. What cannot be parsed spoils only itself."""

import ast
import io
import re
import threading
import tokenize
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pyport.handin import python2

_STRING_OR_COMMENT = re.compile(
    r"#[^\n]*" + "".join(rf"|{q * 3}(?:\\.|[^\\])*?(?:{q * 3}|\\?\Z)|{q}(?:\\.|[^{q}\\\n])*+{q}?" for q in "\"'"),
    re.DOTALL,
)
# IPython's own transformer takes longer to import than a whole check takes, and spreads a cell magic over no lines.
_MAGIC = re.compile(r"\s*+[%!?]|[\w.]++\?++\s*$|[\w,\s]++=\s*[%!]|(pip|conda|cd|ls|pwd)( ++[\w\"'./~-].*)?$")
_PARSER = threading.Lock()  # neither ast.parse nor catch_warnings may run in two threads at once


@dataclass(frozen=True)
class Piece:
    """Whole top-level statements, on the author's own line numbers."""

    line: int
    text: str
    tree: ast.Module | None
    error: str = ""  # why there is no tree
    was_python2: bool = False


def decode(content: bytes) -> str:
    """Source as Python reads it, by its coding line. Raises ValueError."""
    if b"\0" in content:
        raise ValueError("it is not UTF-8 text")
    try:
        # Bytes that do not fit can stand only in comments and strings, where they change no number.
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content[:4096].decode(errors="replace").encode()).readline)
        return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace").read()
    except (SyntaxError, LookupError) as error:
        raise ValueError(str(error)) from None


def masked(text: str) -> str:
    """The text with its comments blanked and its strings filled with quotes."""
    return _STRING_OR_COMMENT.sub(lambda match: (" " if match[0][0] == "#" else "'") * len(match[0]), text)


def pieces(text: str) -> list[Piece]:
    whole = _parsed(1, text)
    if whole.tree:
        return [whole]
    found = []
    for line, block in _blocks(text):
        piece = _parsed(line, _rewritten(block, _without_magic))
        if piece.tree is None:
            older = _parsed(line, _rewritten(python2.with_spaces(piece.text), python2.modernised))
            if older.tree:
                piece = Piece(line, older.text, older.tree, was_python2=True)
            elif older.error != piece.error:  # the first complaint was only about Python 2
                piece = older
        found.append(piece)
    return found


def _parsed(line: int, text: str) -> Piece:
    with _PARSER, warnings.catch_warnings(action="ignore"):
        try:
            return Piece(line, text, ast.parse("\n" * (line - 1) + text))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return Piece(line, text, None, f"{type(error).__name__}: {getattr(error, 'msg', error)}")


def _rewritten(text: str, rewrite: Callable[[str, str], str]) -> str:
    return "\n".join(rewrite(line, mask) for line, mask in _logical_lines(text))


def _logical_lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line with its continuations, and the same masked."""
    mask = masked(text)
    start = end = depth = 0
    for piece in mask.split("\n"):
        if depth > 0 and re.match(r"(def|class|import) ", piece):  # a bracket that is never closed
            yield text[start : end - 1], mask[start : end - 1]
            start, depth = end, 0
        if start < end or not _MAGIC.match(piece):
            depth += sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))
        end += len(piece) + 1
        if depth <= 0 and not piece.endswith("\\"):
            yield text[start : end - 1], mask[start : end - 1]
            start, depth = end, 0
    if start < end:
        yield text[start:], mask[start:]


def _blocks(text: str) -> list[tuple[int, str]]:
    """Each top-level statement, with its first line's number."""
    blocks: list[tuple[int, list[str]]] = []
    number, decorated = 1, False
    for line, mask in _logical_lines(text):
        if not blocks or (re.match(r"(?!(else|elif|except|finally)\b)\S", mask) and not decorated):
            blocks.append((number, []))
        decorated = mask.startswith("@") or (decorated and not mask.strip())
        number += line.count("\n") + 1
        blocks[-1][1].append(line)
    return [(number, "\n".join(lines)) for number, lines in blocks]


def _without_magic(line: str, mask: str) -> str:
    """The Python that one of IPython's lines runs."""
    if not _MAGIC.match(mask):
        return line
    if timed := re.match(r"(\s*(?:[\w, ]+=\s*)?)%(?:time|timeit|prun) +(?:-\w *\d* +)*(\S.*)", line, re.DOTALL):
        return timed[1] + timed[2]
    if line.startswith("%pylab"):
        return "from pylab import *; import numpy as np; import numpy"
    if run := re.match(r"%run +(?:-\w +)*[\"']?(?:\./)?([\w/]+)", line):
        return f"from {run[1].replace('/', '.')} import *"
    return line[: len(line) - len(line.lstrip())] + "pass" + "\n" * line.count("\n")

"""Lines of code as escaped HTML, coloured by Pygments. A class has many lines in common, so each is coloured once."""

import functools
import html
import re
from collections.abc import Iterator, Sequence
from typing import Any

from markupsafe import Markup

from pyport.report.text import inert

_LONGEST_COLOURED = 400  # characters in a line; some of Pygments' patterns are slow on long ones
# The page's style has a rule for each of these classes.
_CLASSES = {"Comment": "c", "Keyword": "k", "Operator.Word": "k", "Literal.String": "s", "Literal.Number": "n"}
_CLASSES |= {"Name.Builtin": "b", "Name.Function": "f", "Name.Class": "f"}
# What may go on over several lines.
_OPENING = {False: re.compile(r"#.*|('''|\"\"\")|'[^']*'|\"[^\"]*\""), True: re.compile(r"^\s*[%#](\{)\s*$")}


def highlighted(lines: Sequence[str], is_octave: bool) -> list[Markup]:
    return [line for piece in _pieces(lines, is_octave) for line in _coloured(piece, is_octave)]


def _pieces(lines: Sequence[str], is_octave: bool) -> Iterator[str]:
    """Each line alone, but a long string or a block comment whole."""
    held: list[str] = []
    awaited = ""
    for line in lines:
        held.append(line)
        if awaited:
            awaited = "" if awaited in line else awaited
        elif opening := next((match for match in _OPENING[is_octave].finditer(line) if match[1]), None):
            awaited = "}" if is_octave else "" if opening[1] in line[opening.end() :] else opening[1]
        if not awaited:
            yield "\n".join(held)
            held = []
    if held:
        yield "\n".join(held)


@functools.lru_cache(maxsize=20_000)
def _coloured(piece: str, is_octave: bool) -> tuple[Markup, ...]:
    text = inert(piece)
    if max(map(len, text.split("\n"))) > _LONGEST_COLOURED:
        return tuple(map(Markup.escape, text.split("\n")))
    written = []
    for _, kind, token in _lexer(is_octave).get_tokens_unprocessed(text + "\n"):
        name, escaped = _class_of(kind), html.escape(token)
        written.append("\n".join(s and f'<i class="{name}">{s}</i>' for s in escaped.split("\n")) if name else escaped)
    return tuple(map(Markup, "".join(written).split("\n")[:-1]))


@functools.cache
def _class_of(kind: Any) -> str:
    return next((short for name, short in _CLASSES.items() if str(kind).startswith(f"Token.{name}")), "")


@functools.cache
def _lexer(is_octave: bool) -> Any:
    if is_octave:
        from pygments.lexers.matlab import OctaveLexer

        return OctaveLexer()
    from pygments.lexers.python import PythonLexer

    return PythonLexer()

"""Octave source as tokens, in one pass. Broken code gives tokens too, and never an error."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, cast

Kind = Literal[
    "name",  # a variable or a function; also `end` inside an index
    "field",  # a name after a dot
    "keyword",
    "number",
    "string",  # with its quotes
    "word",  # an unquoted argument in command syntax, such as the `on` of `hold on`
    "operator",  # also a character that has no meaning
    "transpose",
    "open",
    "close",
    "separator",  # a comma, a semicolon, a line end that counts, or "" where only a space parts a matrix's elements
    "comment",  # also `...` with the rest of its line
]
OPENERS = frozenset({"function", "if", "for", "parfor", "while", "do", "switch", "try", "unwind_protect"})
DIVIDERS = frozenset({"elseif", "else", "case", "otherwise", "catch", "unwind_protect_cleanup"})
CLOSERS = frozenset(
    {"end", "endfunction", "endif", "endfor", "endparfor", "endwhile", "endswitch", "until"}
    | {"end_try_catch", "end_unwind_protect"}
)
# A statement may follow these on the same line, with no comma.
BARE = frozenset({"else", "otherwise", "try", "do", "unwind_protect", "unwind_protect_cleanup"})
KEYWORDS = OPENERS | DIVIDERS | CLOSERS | {"break", "continue", "return", "global", "persistent"}
VALUE_ENDS = frozenset({"name", "field", "number", "string", "transpose", "close"})

_TOKEN = re.compile(
    r"[ \t\r]*+(?:(?P<name>[A-Za-z_]\w*)|(?P<separator>[,;\n])|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"|(?P<comment>[%#].*|\.\.\..*\n?)"
    r"|(?P<number>0[xXbB]\w+|(?:\d[\d_]*(?:\.(?![*/\\^']|\.\.)\d*)?|\.\d+)(?:[eEdD][-+]?\d+)?[ijIJ]?)"
    r"""|(?P<transpose>\.?')|(?P<string>"(?:[^"\\\n]|\\.|\\\n|"")*+"?)"""
    r"|(?P<operator>\+\+|--|&&|\|\||\.?(?:\*\*|[*/\\^])=?|[-+=!~<>&|]=?|.))",
    re.ASCII,
)
# Few files need these, so they are compiled when first used.
_QUOTED = r"'(?:[^'\n]|'')*+'?"
_BLOCK_MARK = r"(?m)^[ \t]*+[%#]([{}])[ \t\r]*+$"
_WORD = r"(?:[^\s,;%#'\"(]|\([^()\n]*+\)?)++"
_OPERATOR_AND_SPACE = r"[-+*/\\^<>&|!~=.:]{1,3}(?:\s|$)"


class Token(NamedTuple):
    kind: Kind
    text: str
    line: int  # on which it starts, from 1
    start: int  # source[start:end] is its text
    end: int
    depth: int  # how many brackets are around it; a bracket is not around itself


@lru_cache(maxsize=64)
def tokens(source: str) -> tuple[Token, ...]:
    """Everything but the spaces."""
    return tuple(_Lexer(source).read())


def code_tokens(source: str) -> list[Token]:
    return [token for token in tokens(source) if token.kind != "comment"]


def text_of(token: Token) -> str:
    """What a string or a word says. Backslashes stay as they are written."""
    if token.kind != "string":
        return token.text
    quote = token.text[0]
    return token.text[1:].removesuffix(quote).replace(quote * 2, quote)


class _Lexer:
    def __init__(self, source: str) -> None:
        self.source = source
        self.brackets: list[str] = []  # those that are open; "@" is that of an anonymous function's parameters
        self.names = {"e", "pi", "i", "j", "I", "J", "Inf", "inf", "NaN", "nan"}  # these may be values
        self.after_value = False
        self.at_start = True  # of a statement
        self.in_command = False
        self.previous = ""

    def read(self) -> list[Token]:
        found: list[Token] = []
        source, position, line = self.source, 0, 1
        while match := _TOKEN.match(source, position):
            kind = cast(Kind, match.lastgroup)
            start, end = match.span(kind)
            if kind == "comment":
                end = self._end_of_comment(position, start, end)
            elif self.brackets and source[start] == "\n" and self.brackets[-1] in "(@":
                position, line = end, line + 1
                continue
            else:
                spaced = start > position or (bool(found) and found[-1].kind == "comment")
                if spaced and self._begins_element(kind, start, end):
                    found.append(Token("separator", "", line, start, start, len(self.brackets)))
                    self.after_value = False
                kind, end = self._in_context(kind, start, end)
            text = source[start:end]
            depth = len(self.brackets) if kind == "comment" else self._pass(kind, text, end)
            found.append(Token(kind, text, line, start, end, depth))
            position, line = end, line + text.count("\n")
        return found

    def _end_of_comment(self, position: int, start: int, end: int) -> int:
        first_on_line = position == 0 or self.source[position - 1] == "\n"
        if not first_on_line or self.source[start + 1 : end].rstrip() != "{":
            return end
        depth = 0
        for mark in re.compile(_BLOCK_MARK).finditer(self.source, position):
            depth += 1 if mark[1] == "{" else -1
            if not depth:
                return mark.end()
        return len(self.source)

    def _begins_element(self, kind: Kind, start: int, end: int) -> bool:
        """After a space: [a -b] has two elements, and [a - b] one."""
        if not (self.after_value and self.brackets and self.brackets[-1] in "[{"):
            return False
        text = self.source[start:end]
        if text in ("+", "-", "++", "--"):
            return not self.source[end : end + 1].isspace()
        return kind in ("name", "number", "string", "open") or text in ("'", "@", "!", "~")

    def _in_context(self, kind: Kind, start: int, end: int) -> tuple[Kind, int]:
        """What the text here is, given what came before it, and where it ends."""
        text = self.source[start:end]
        if text == "'" and (self.in_command or not self.after_value):
            return "string", self._end_of(_QUOTED, start)
        if self.in_command and kind not in ("separator", "string"):
            return "word", max(end, self._end_of(_WORD, start))
        if kind == "name" and self.previous == ".":
            return "field", end
        if kind == "name" and text in KEYWORDS and (text != "end" or not self.brackets):
            return "keyword", end
        return kind, end

    def _end_of(self, pattern: str, start: int) -> int:
        match = re.compile(pattern).match(self.source, start)
        return match.end() if match else start

    def _pass(self, kind: Kind, text: str, end: int) -> int:
        """Take note of a token, and give its depth."""
        closed = self.brackets.pop() if kind == "close" and self.brackets else ""
        if kind == "keyword":
            self.brackets.clear()  # in broken code, a bracket that was left open stops here
        depth = len(self.brackets)
        if kind == "open":
            self.brackets.append("@" if self.previous == "@" else text)
        elif kind == "separator":
            self.in_command = False
        elif kind == "name":
            self.in_command = self.at_start and self._is_command(text, end)
            if not self.in_command:
                self.names.add(text)
        self.after_value = kind in VALUE_ENDS and closed != "@"
        self.at_start = (kind == "separator" and not depth) or (kind == "keyword" and text in BARE)
        self.previous = text
        return depth

    def _is_command(self, name: str, end: int) -> bool:
        """`hold on` and `load -ascii f` are commands; `a - b`, `a = b` and `a (1)` are not."""
        following = _TOKEN.match(self.source, end)
        if not following or name in self.names:
            return False
        kind = cast(Kind, following.lastgroup)
        start = following.start(kind)
        if start == end or kind in ("separator", "comment", "open") or following[kind] == "=":
            return False
        return following[kind] not in KEYWORDS and self._end_of(_OPERATOR_AND_SPACE, start) == start

"""Octave source as statements and blocks. Expressions stay tokens. Broken code gives a tree too, and never an error."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pyport.bridge.lexer import BARE, CLOSERS, DIVIDERS, OPENERS, VALUE_ENDS, Token, code_tokens

_ASSIGNING = frozenset({"=", "+=", "-=", "*=", "/=", "\\=", "^=", "|=", "&=", ".*=", "./=", ".\\=", ".^=", "**="})
_WITH_EXPRESSION = (OPENERS | DIVIDERS | {"until"}) - BARE


class Statement:
    """A simple statement, or one line of a block's frame, such as `for k = 1:n`, `else` or `end`."""

    def __init__(self, tokens: Sequence[Token], terminator: Token | None) -> None:
        self.tokens = tokens  # at least one, and no comments
        self.terminator = terminator  # the comma, semicolon or line end after it, which is outside its span
        self.keyword = tokens[0].text if tokens[0].kind == "keyword" else ""
        self.start, self.end = tokens[0].start, tokens[-1].end
        self.line, self.last_line = tokens[0].line, tokens[-1].line

    @property
    def assignment(self) -> int | None:
        """The position among the tokens of its `=`, `+=` or the like."""
        depth = int(self.keyword in ("for", "parfor") and [token.text for token in self.tokens[1:2]] == ["("])
        signs = (k for k, t in enumerate(self.tokens) if t.kind == "operator" and t.text in _ASSIGNING)
        return next((k for k in signs if self.tokens[k].depth == depth), None)

    @property
    def sets(self) -> list[str]:
        """The variables that it assigns to, in whole or in part, or declares."""
        return list(dict.fromkeys(token.text for token in self._targets()))

    @property
    def reads(self) -> list[str]:
        """The variables and functions that it uses. `a(k) = 1` and `a += 1` use a; `a = 1` does not."""
        if self.keyword == "function":
            return []
        unread = set(self._targets())
        for token, following in zip(self.tokens, self.tokens[1:], strict=False):
            if following.kind != "separator" and following.text not in ("=", "]") and not self.keyword:
                unread.discard(token)
        if self.assignment is None and not self.keyword:
            unread.clear()
        names = (token.text for token in self.tokens if token.kind == "name" and token not in unread)
        return [name for name in dict.fromkeys(names) if name != "end"]

    def _targets(self) -> list[Token]:
        names = [token for token in self.tokens if token.kind == "name"]
        if self.keyword in ("global", "persistent", "catch"):
            pairs = zip(self.tokens, self.tokens[1:], strict=False)
            return [t for before, t in pairs if t.kind == "name" and not t.depth and before.kind != "operator"]
        sign = self.assignment
        if sign is None:
            return names[:1] if {self.tokens[0].text, self.tokens[-1].text} & {"++", "--"} else []
        left = [token for token in names if token.start < self.tokens[sign].start]
        return [] if self.keyword == "function" else [token for token in left if token.depth == left[0].depth]


class Clause(NamedTuple):
    head: Statement  # such as `if a`, `elseif b` or `else`
    body: list["Statement | Block"]


class Block:
    """An if, for, parfor, while, do, switch, try, unwind_protect, function or arguments."""

    def __init__(self, head: Statement) -> None:
        self.head, self.keyword = head, head.keyword
        self.clauses = [Clause(head, [])]
        self.closer: Statement | None = None  # `end` or `until ...`; a function, or broken code, may have none
        self.start, self.end = head.start, head.end
        self.line, self.last_line = head.line, head.last_line

    @property
    def body(self) -> list["Statement | Block"]:
        """That of every clause."""
        return [node for clause in self.clauses for node in clause.body]

    @property
    def is_loop(self) -> bool:
        return self.keyword in ("for", "parfor", "while", "do")


Node = Statement | Block


def statements(source: str) -> list[Statement]:
    """Every statement in order, with no regard to blocks."""
    found: list[Statement] = []
    pending: list[Token] = []
    for token in code_tokens(source):
        ends = token.kind == "separator" and not token.depth
        if pending and (ends or _begins_another(pending, token)):
            found.append(Statement(pending, token if ends else None))
            pending = []
        if not ends:
            pending.append(token)
    return [*found, Statement(pending, None)] if pending else found


def _begins_another(pending: list[Token], token: Token) -> bool:
    """No comma is needed in `if (a) b = 1 end`."""
    if token.kind == "keyword":
        return True
    if pending[0].kind != "keyword" or token.depth:
        return False
    if pending[0].text in _WITH_EXPRESSION:
        return pending[-1].kind in VALUE_ENDS and (token.kind in ("name", "number", "string") or token.text == "[")
    return pending[0].text not in ("global", "persistent")


def parse(source: str) -> list[Node]:
    """The top level. An `end` or an `else` that belongs to no block is a simple statement."""
    flat = statements(source)
    for before, statement in pairwise(flat):
        if before.keyword == "function" and [token.text for token in statement.tokens] == ["arguments"]:
            statement.keyword = "arguments"  # MATLAB's block; anywhere else the word is a plain name
    openers = OPENERS | {"arguments"}
    # Either every function in a file has an end, or each runs up to the next.
    functions_end = sum((each.keyword in CLOSERS) - (each.keyword in openers) for each in flat) >= 0
    top: list[Node] = []
    unclosed: list[Block] = []
    last = None

    def close(last: Statement | None) -> None:
        block = unclosed.pop()
        if last:
            block.end, block.last_line = last.end, last.last_line

    for statement in flat:
        while statement.keyword == "function" and unclosed and not functions_end:
            close(last)
        body = unclosed[-1].clauses[-1].body if unclosed else top
        if statement.keyword in openers:
            unclosed.append(Block(statement))
            body.append(unclosed[-1])
        elif unclosed and statement.keyword in DIVIDERS and unclosed[-1].keyword != "function":
            unclosed[-1].clauses.append(Clause(statement, []))
        elif unclosed and statement.keyword in CLOSERS:
            unclosed[-1].closer = statement
            close(statement)
        else:
            body.append(statement)
        last = statement
    while unclosed:
        close(last)
    return top


def walk(nodes: Sequence[Node], into_functions: bool = True) -> Iterator[Node]:
    """Each block and statement in the order of the text. A block comes before its head, bodies and closer."""
    unvisited = list(reversed(nodes))
    while unvisited:
        node = unvisited.pop()
        yield node
        if isinstance(node, Block) and (into_functions or node.keyword != "function"):
            parts = [part for clause in node.clauses for part in (clause.head, *clause.body)]
            unvisited += reversed([*parts, node.closer] if node.closer else parts)

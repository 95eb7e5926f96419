"""Octave's tokens, turned into our tree. A statement that cannot be read is left as it is."""

from collections.abc import Collection, Sequence

from pyport.bridge import statements
from pyport.bridge.lexer import Token
from pyport.bridge.statements import Block, Statement
from pyport.locating.syntax import tree
from pyport.locating.syntax.tree import Form, Node

_STRENGTHS = {
    operator: strength
    for strength, operators in (
        (tree.OR, "||"),
        (tree.AND, "&&"),
        (tree.EACH_OR, "|"),  # both are weaker than a comparison, unlike Python's
        (tree.EACH_AND, "&"),
        (tree.COMPARISON, "< <= > >= == != ~="),
        (tree.RANGE, ":"),
        (tree.SUM, "+ -"),
        (tree.PRODUCT, "* / \\ .* ./ .\\"),
        (tree.POWER, "^ .^ ** .**"),
    )
    for operator in operators.split()
}
_BLOCKS: dict[str, Form] = {"function": "function", "for": "for", "parfor": "for", "while": "while", "if": "if"}


class _Unreadable(Exception):
    pass


def parse(source: str, variables: Collection[str] = ()) -> Node | None:
    """The block of these lines. `f(1)` is an index if f is among the variables or is set anywhere, and else a call."""
    parts = statements.parse(source)
    known = {name for each in statements.walk(parts) if isinstance(each, Statement) for name in each.sets}
    known |= {token.text for head in _heads(parts) for token in head.tokens if token.depth}
    try:
        return _Reader(source, known | set(variables)).block(parts, 0)
    except RecursionError:
        return None


def _heads(parts: Sequence[Statement | Block]) -> list[Statement]:
    return [part.head for part in parts if isinstance(part, Block) and part.keyword == "function"]


class _Reader:
    def __init__(self, source: str, variables: set[str]) -> None:
        self.source, self.variables = source, variables
        self.tokens: list[Token] = []  # of the statement in hand
        self.position = 0

    def begin(self, statement: Statement, position: int = 0) -> None:
        self.tokens = [*statement.tokens, Token("keyword", "", 0, statement.end, statement.end, 0)]
        self.position = min(position, len(statement.tokens))

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        token = self.next
        self.position += self.position + 1 < len(self.tokens)
        return token

    def make(
        self, form: Form, start: int, children: Sequence[Node] = (), label: str = "", strength: int = tree.ATOM
    ) -> Node:
        """A node that ends with the last token taken."""
        end = max(start, self.tokens[self.position - 1].end if self.position else 0)
        return Node(form, self.source, start, end, children, label, strength)

    def block(self, parts: Sequence[Statement | Block], at: int) -> Node:
        children = [self.compound(part) if isinstance(part, Block) else self.simple(part) for part in parts]
        start, end = (children[0].start, children[-1].end) if children else (at, at)
        return Node("block", self.source, start, end, children)

    def simple(self, statement: Statement) -> Node:
        word = statement.keyword
        form: Form = "jump" if word in ("break", "continue") else "return" if word == "return" else "other"
        parts = [] if word else self.expressions(statement)
        if parts:
            form = "assign" if len(parts) == 2 else "expression"
            word = statement.tokens[statement.assignment].text if statement.assignment is not None else ""
        return Node(form, self.source, statement.start, statement.end, parts, word)

    def compound(self, block: Block) -> Node:
        parts = []
        for head, body in block.clauses:
            parts += [*self.expressions(head), self.block(body, head.end)]
        form, label = _BLOCKS.get(block.keyword, "other"), ""
        if form == "function":
            names = [token for token in block.head.tokens[block.head.assignment or 0 :] if token.kind == "name"]
            given = [Node("name", self.source, each.start, each.end, label=each.text) for each in names[1:]]
            parts.insert(0, Node("tuple", self.source, block.start, block.head.end, given))
            label = names[0].text if names else ""
        readable = parts[0].form != "block"
        return Node(form if readable else "other", self.source, block.start, block.end, parts, label)

    def expressions(self, statement: Statement) -> list[Node]:
        """A statement's expression, or the two sides of its assignment. None if it cannot be read."""
        if statement.keyword not in ("", "for", "parfor", "if", "elseif", "while", "switch", "case"):
            return []
        sign = statement.assignment
        bracketed = sign is not None and statement.tokens[sign].depth  # for (k = 1:n)
        self.begin(statement, bool(statement.keyword) + bracketed)
        try:
            found = [self.expression()]
            if sign is not None and self.take():
                found.append(self.expression())
        except _Unreadable:
            return []
        return found if self.position + bracketed == len(statement.tokens) else []

    def expression(self, weakest: int = tree.LOOSE) -> Node:
        left = self.unary()
        while self.next.kind == "operator" and (strength := _STRENGTHS.get(self.next.text, -1)) >= weakest:
            operator = self.take().text
            parts = [left, self.expression(strength + 1)]
            if operator != ":":
                left = self.make("binary", left.outer_start, parts, operator, strength)
                continue
            if self.next.text == ":" and self.take():
                parts.insert(1, self.expression(strength + 1))
            else:
                parts.append(self.make("blank", parts[1].outer_end))
            left = self.make("slice", left.outer_start, parts, strength=strength)
        return left

    def unary(self) -> Node:
        if self.next.text not in ("-", "+", "!", "~") or self.tokens[self.position + 1].kind in ("separator", "close"):
            return self.postfix()
        sign = self.take()
        return self.make("unary", sign.start, [self.expression(tree.POWER)], sign.text, tree.SIGN)

    def postfix(self) -> Node:
        node = self.primary()
        while True:
            token, start = self.next, node.outer_start
            if token.kind == "transpose" or token.text in ("++", "--"):
                node = self.make("postfix", start, [node], self.take().text)
            elif token.text in ("(", "{"):
                is_call = node.form == "name" and node.label not in self.variables
                node = self.make("call" if is_call else "index", start, [node, *self.items()])
            elif token.text == "." and self.take():
                node = self.make("attribute", start, [node], self.take().text)
            else:
                return node

    def primary(self) -> Node:
        token = self.take()
        if token.kind in ("name", "number", "string") or token.text == "~":
            form: Form = "name" if token.kind == "name" else "number" if token.kind == "number" else "text"
            return self.make(form, token.start, label=token.text)
        if token.text == ":":
            blanks = [Node("blank", self.source, at, at) for at in (token.start, token.end, token.end)]
            return self.make("slice", token.start, blanks)
        if token.text == "@" and self.next.text == "(":
            parameters = self.make("tuple", self.next.start, self.items())
            return self.make("function", token.start, [parameters, self.expression()], strength=tree.LOOSE)
        if token.text == "@":
            return self.make("other", token.start, label=self.take().text)
        if token.text == "(":
            node = self.expression()
            if self.next.kind != "close":
                raise _Unreadable
            node.outer_start, node.outer_end = token.start, self.take().end
            return node
        if token.kind != "open":
            raise _Unreadable
        rows = [Node("tuple", self.source, row[0].outer_start, row[-1].outer_end, row) for row in self.rows() if row]
        return self.make("list", token.start, rows, token.text)

    def items(self) -> list[Node]:
        """What stands between the next bracket and its partner."""
        self.take()
        return [item for row in self.rows() for item in row]

    def rows(self) -> list[list[Node]]:
        """What stands before the closing bracket, which is taken too."""
        rows: list[list[Node]] = [[]]
        while self.next.kind != "close":
            if self.next.kind != "separator":
                rows[-1].append(self.expression())
            elif self.take().text in (";", "\n"):
                rows.append([])
        self.take()
        return rows

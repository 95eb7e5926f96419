"""The tree. Its nodes know their text, so that an edit changes nothing but what it means to."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

# Each with its children. Anything else is "other", and only what lies within it is edited.
Form = Literal[
    "name",
    "number",
    "text",  # a string, True, False or None
    "blank",  # what a slice leaves out
    "binary",  # left, right
    "unary",  # operand
    "postfix",  # operand
    "attribute",  # value
    "call",  # function, *arguments
    "keyword",  # value
    "index",  # value, *positions
    "slice",  # start, stop, step; also Octave's a:b, and its lone colon
    "tuple",
    "list",  # in Octave, of rows, which are tuples
    "assign",  # target, value
    "expression",  # value
    "return",
    "jump",  # break or continue
    "for",  # variable, values, block; in a comprehension, no block
    "while",  # condition, block
    "if",  # condition, block, ...
    "function",  # a tuple of parameters, block
    "block",  # *statements
    "other",
]
# How tightly a node holds together. One that is weaker than its place needs gets brackets.
LOOSE, OR, AND, NOT, EACH_OR, EACH_AND, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT = range(11)
RANGE, SUM, PRODUCT, SIGN, POWER, NUMBER, ATOM = range(11, 18)


class Phrase(NamedTuple):
    """An expression, written out."""

    text: str
    strength: int = ATOM

    def held(self, strength: int) -> str:
        return self.text if self.strength >= strength else f"({self.text})"


class Node:
    __slots__ = (
        "children",
        "end",
        "form",
        "label",
        "outer_end",
        "outer_start",
        "parent",
        "source",
        "start",
        "strength",
    )

    def __init__(
        self,
        form: Form,
        source: str,
        start: int,
        end: int,
        children: Sequence["Node"] = (),
        label: str = "",
        strength: int = ATOM,
    ) -> None:
        self.form, self.source, self.children, self.strength = form, source, children, strength
        self.label = label  # the name, the operator or the keyword
        self.start, self.end = start, end
        self.outer_start, self.outer_end = start, end  # with its own brackets
        self.parent: Node | None = None
        for child in children:
            child.parent = self

    def __getitem__(self, position: int) -> "Node":
        return self.children[position]

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def phrase(self) -> Phrase:
        return Phrase(self.text, self.strength)

    @property
    def bracketed(self) -> bool:
        return self.outer_start < self.start

    @property
    def number(self) -> float | None:
        """The value of a real number that is written out, with its sign."""
        if self.form == "unary" and self.label == "-" and self[0].form == "number":
            return None if (size := self[0].number) is None else -size
        try:
            return float(self.text) if self.form == "number" else None
        except ValueError:
            return None

    @property
    def called(self) -> str:
        """The last name of the function that a call calls: `sum` for np.sum(x) and for x.sum()."""
        return self[0].label if self.form == "call" and self[0].form in ("name", "attribute") else ""

    @property
    def root_name(self) -> str:
        """The variable that an expression such as A[i].T is taken from."""
        node = self
        while node.form in ("index", "attribute"):
            node = node[0]
        return node.label if node.form == "name" else ""

    @property
    def needed_strength(self) -> int:
        """The strength that anything in this node's place must have."""
        parent = self.parent
        if parent is None:
            return LOOSE
        if parent.form == "binary":
            return parent.strength + (self is parent[1] or parent.strength in (POWER, COMPARISON))
        if parent.form == "unary" or (parent.form == "slice" and parent.strength == RANGE):
            return parent.strength + (parent.form == "slice")
        return ATOM if parent.form in ("attribute", "index", "call", "postfix") and self is parent[0] else LOOSE

    def is_child(self, position: int, *forms: Form) -> bool:
        return self.parent is not None and self.parent.form in forms and self.parent[position] is self

    def walk(self) -> list["Node"]:
        """This node and all within it, in the order of the text."""
        found, waiting = [], [self]
        while waiting:
            found.append(node := waiting.pop())
            waiting += reversed(node.children)
        return found

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def names(self) -> set[str]:
        return {node.label for node in self.walk() if node.form == "name"}

    @property
    def statement(self) -> "Node":
        """The innermost statement that holds this node."""
        node = self
        while node.parent and node.parent.form != "block":
            node = node.parent
        return node if node.parent else self

    @property
    def is_target(self) -> bool:
        """Whether this is given a value: by an assignment, by a loop, or as a parameter."""
        if self.parent is not None and self.parent.form in ("tuple", "list"):
            return self.parent.is_target
        return self.is_child(0, "assign", "for", "function")

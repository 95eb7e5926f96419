"""A rule proposes edits at one node. It sees the node, and the scope round it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from pyport.locating.edits.original import Original
from pyport.locating.syntax import templates
from pyport.locating.syntax.passage import Language, Passage, Splice
from pyport.locating.syntax.tree import Form, Node, Phrase

VALUES: tuple[Form, ...] = ("name", "call", "index", "binary", "attribute", "postfix", "unary")
STATEMENTS: tuple[Form, ...] = ("assign", "expression", "return", "jump", "for", "while", "if")
_COUNTING = {"len", "length", "numel", "size", "shape", "rows", "columns"}
_TAKE_COUNTS = {"range", "xrange", "arange", "zeros", "ones", "empty", "eye"}


@dataclass(frozen=True)
class Scope:
    passage: Passage
    original: Original
    numpy: str = "np."  # how the author reaches NumPy's functions
    helpers: Sequence[str] = ()  # the author's functions of one argument
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    _visible: dict[int, list[str]] = field(default_factory=dict)

    @property
    def python(self) -> bool:
        return self.passage.language == "python"

    def write(self, template: str, *values: Node | Phrase) -> Phrase:
        """The template with its holes A, B, C... filled in that order."""
        phrases = (value.phrase if isinstance(value, Node) else value for value in values)
        holes = dict(zip("ABCDE", phrases, strict=False))
        return templates.fill(template.replace("np.", self.numpy), self.passage.language, holes)

    @cached_property
    def variables(self) -> dict[str, Node]:
        """Each name that is given a value here, with the first place where it is."""
        targets = [node for node in self.passage.by_form["name"] if node.is_target and node.label != "self"]
        return {node.label: node for node in reversed(targets)}

    @cached_property
    def unread(self) -> set[str]:
        return self.variables.keys() - {node.label for node in self.passage.by_form["name"] if not node.is_target}

    @cached_property
    def counters(self) -> set[str]:
        """The names that seem to hold a position or a count."""
        found = {node.label for node in self.passage.by_form["name"] if counts(node)}
        for node in self.passage.by_form["for"]:
            found |= node[0].names() if node[1].called in ("range", "xrange") or node[1].form == "slice" else set()
        for node in self.passage.by_form["assign"]:
            value = node[1][0] if node[1].form == "index" else node[1]
            found |= node[0].names() if (value.called or value.label) in _COUNTING else set()
        return found

    def visible(self, node: Node) -> list[str]:
        """The variables that can have a value where a node is."""
        loops = [
            outer for outer in node.ancestors() if outer.form in ("for", "while") or outer.label == "comprehension"
        ]
        end = loops[-1].end if loops else node.statement.start
        if end not in self._visible:
            self._visible[end] = sorted(name for name, first in self.variables.items() if first.start < end)
        return self._visible[end]

    def shape(self, node: Node) -> tuple[int, ...] | None:
        """As the trace saw it, if it did."""
        is_assigned = node.is_child(1, "assign") and node.parent and node.parent[0].form == "name"
        named = node.parent[0] if node.parent and is_assigned and node.parent.label == "=" else node
        return () if node.form == "number" else self.shapes.get(named.text.replace(" ", ""))

    def axes(self, node: Node) -> int:
        """How many it may have."""
        return 3 if (shape := self.shape(node)) is None else len(shape)

    @cached_property
    def sizes(self) -> list[Phrase]:
        """A few of the author's expressions for a length."""
        found = (each for form in ("call", "index") for each in self.passage.by_form[form] if self.is_count(each))
        return list(dict.fromkeys(each.phrase for each in found))[:3]

    def is_value(self, node: Node) -> bool:
        """Whether an expression is read for its value: it is not a target, a function's name or a library."""
        if node.is_target or node.is_child(0, "call", "expression") or node.label in templates.LIBRARIES:
            return False
        return not (node.is_child(0, "index", "attribute") and node.parent and node.parent.is_target)

    def is_count(self, node: Node) -> bool:
        if node.form in ("binary", "unary"):
            return all(map(self.is_count, node.children))
        if node.form in ("number", "name"):
            return node.text.isdigit() or node.label in self.counters
        return (node.called or (node[0] if node.form == "index" else node).label) in _COUNTING

    def may_be_array(self, node: Node) -> bool:
        return self.is_value(node) and node.number is None and not self.is_count(node) and self.axes(node) > 0


def counts(node: Node) -> bool:
    """Whether a node is, or is a part of, a position, the end of a range, or a size."""
    parent = node.parent
    if parent is None or node.is_child(0, "index", "call", "attribute"):
        return False
    if parent.form in ("binary", "unary", "tuple"):
        return parent.label in ("+", "-", "*", "//", "") and counts(parent)
    return parent.form in ("slice", "index") or parent.called in _TAKE_COUNTS


def is_whole(node: Node) -> bool:
    """Whether an expression is all that is assigned or returned."""
    return node.parent is not None and node.parent.form in ("assign", "return", "tuple")


class Proposal(NamedTuple):
    splices: Sequence[Splice]
    manner: str = ""  # proposals of one rule with the same manner are the same edit in several places
    doubt: int = 0  # added to the rule's cost
    blamed: Node | None = None  # if not the node at which it was proposed
    quoted: Node | None = None  # likewise


Propose = Callable[[Node, Scope], Iterable[Proposal]]


@dataclass(frozen=True, eq=False)
class Rule:
    """The cost runs from 0, for the commonest slip, to 9, for an edit that is seldom more than a guess."""

    cost: int
    forms: Sequence[Form]
    propose: Propose
    language: Language | None = None
    signs: Sequence[str] = ("",)  # it applies only to code in whose text one of these is found

    @property
    def in_python(self) -> "Rule":
        return replace(self, language="python")

    @property
    def in_octave(self) -> "Rule":
        return replace(self, language="octave")


def rule(*forms: Form) -> Callable[[Propose], Callable[[int], Rule]]:
    """Makes a function into a rule for these forms, which the table then gives a cost."""
    return lambda propose: lambda cost: Rule(cost, forms, propose)


def becomes(node: Node, phrase: Phrase, manner: str = "", doubt: int = 0) -> Proposal:
    return Proposal([templates.put(node, phrase)], manner, doubt)


def exchanged(first: Node, second: Node, manner: str = "", doubt: int = 0) -> Proposal:
    return Proposal([templates.put(first, second.phrase), templates.put(second, first.phrase)], manner, doubt)

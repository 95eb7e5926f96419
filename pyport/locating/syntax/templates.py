"""Expressions with holes, such as `A / (B * C)`: to find in a tree, and to write out with the brackets they need."""

from collections.abc import Mapping
from functools import cache

from pyport.locating.syntax import octave, python
from pyport.locating.syntax.passage import Language, Splice
from pyport.locating.syntax.tree import ATOM, Node, Phrase

HOLES = frozenset("ABCDE")
# Names under which a library's functions are reached, so that np.sum(x) is not taken for a method of np.
LIBRARIES = frozenset({"np", "numpy", "math", "cmath", "scipy", "sp", "linalg", "la", "LA", "signal", "fft", "stats"})


@cache
def template(text: str, language: Language) -> Node:
    block = python.parse(text) if language == "python" else octave.parse(text, HOLES)
    assert block is not None, text
    return block[0][0] if block[0].form == "expression" else block[0]


def is_library_call(node: Node) -> bool:
    """Whether this calls a function, and not a method."""
    return node.form == "call" and (node[0].form == "name" or node[0].root_name in LIBRARIES)


def match(pattern: Node, node: Node, found: dict[str, Node]) -> bool:
    """Whether the node has the pattern's form. What stands in the holes is added to `found`."""
    if pattern.form == "name" and pattern.label in HOLES:
        is_value = node.form not in ("keyword", "blank") and (node.form != "slice" or node.strength < ATOM)
        return is_value and found.setdefault(pattern.label, node).text == node.text
    if pattern.form != node.form or len(pattern.children) != len(node.children):
        return False
    if pattern.form == "number":
        return pattern.number == node.number
    first = 0
    if pattern.form == "call":
        if pattern.called != node.called or is_library_call(pattern) != is_library_call(node):
            return False
        first = is_library_call(pattern)
    return pattern.label == node.label and all(
        match(ours, theirs, found) for ours, theirs in zip(pattern.children[first:], node.children[first:], strict=True)
    )


def fill(text: str, language: Language, values: Mapping[str, Phrase]) -> Phrase:
    pieces, strength = _pieces(text, language)
    if text in values:
        return values[text]
    written = (piece if isinstance(piece, str) else values[piece[0]].held(piece[1]) for piece in pieces)
    return Phrase("".join(written), strength)


@cache
def _pieces(text: str, language: Language) -> tuple[list[str | tuple[str, int]], int]:
    pattern = template(text, language)
    holes = [node for node in pattern.walk() if node.form == "name" and node.label in HOLES]
    pieces: list[str | tuple[str, int]] = []
    position = 0
    for hole in sorted(holes, key=lambda node: node.start):
        pieces += [text[position : hole.start], (hole.label, hole.needed_strength)]
        position = hole.end
    return [*pieces, text[position:]], pattern.strength


def put(node: Node, phrase: Phrase) -> Splice:
    """Write a phrase in a node's place."""
    return Splice(node.outer_start, node.outer_end, phrase.held(node.needed_strength))

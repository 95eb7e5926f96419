"""A piece of the original, written in the author's language and names. It is a guess, which the cases then test."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pyport.locating.edits.original import IN_NUMPY
from pyport.locating.edits.rule import Scope
from pyport.locating.edits.values import plus
from pyport.locating.syntax.tree import ATOM, LOOSE, SUM, Node, Phrase

_OPERATORS = {
    ".*": "*",
    "./": "/",
    "^": "**",
    ".^": "**",
    "~=": "!=",
    "&&": "and",
    "||": "or",
    "!": "not ",
    "~": "not ",
}
_CONSTANTS = {"pi": "np.pi", "Inf": "np.inf", "inf": "np.inf", "eps": "np.finfo(float).eps", "e": "np.e"}
_CALLS = {
    ("max", 2): "np.maximum(A, B)",
    ("min", 2): "np.minimum(A, B)",
    ("std", 1): "np.std(A, axis=0, ddof=1)",
    ("var", 1): "np.var(A, axis=0, ddof=1)",
    ("sum", 1): "np.sum(A, axis=0)",
    ("mean", 1): "np.mean(A, axis=0)",
    ("sum", 2): "np.sum(A, axis=B - 1)",
    ("mean", 2): "np.mean(A, axis=B - 1)",
    ("size", 2): "np.shape(A)[B - 1]",
    ("zeros", 2): "np.zeros((A, B))",
    ("ones", 2): "np.ones((A, B))",
}


class Untranslatable(Exception):
    pass


@dataclass(frozen=True)
class Translator:
    scope: Scope
    names: Mapping[str, str]
    from_zero: Collection[str]  # the original's variables that the author keeps one lower
    times: str  # what stands for a * between two things that may be matrices

    def phrase(self, node: Node, step: int = 0) -> Phrase:
        """The node, with a whole number added."""
        if not self.scope.python:
            return self.renamed(node)
        phrase, constant = self.split(node)
        return plus(phrase, constant + step)

    def renamed(self, node: Node) -> Phrase:
        text = node.text
        for name in sorted((each for each in node.walk() if each.form == "name"), key=lambda each: -each.start):
            text = (
                text[: name.start - node.start] + self.names.get(name.label, name.label) + text[name.end - node.start :]
            )
        return Phrase(text, node.strength)

    def split(self, node: Node) -> tuple[Phrase, int]:
        """A phrase, and a whole number still to be added, so that the ones of the two index bases can cancel."""
        if node.form == "number" and node.text.isdigit():
            return Phrase(""), int(node.text)
        if node.form == "name" and node.label in self.names:
            return Phrase(self.names[node.label]), int(node.label in self.from_zero)
        if node.form == "name" and node.label == "end":
            return Phrase(""), 0  # so that the last position becomes -1
        if node.form == "binary" and node.strength == SUM:
            (left, first), (right, second) = self.split(node[0]), self.split(node[1])
            constant = first + second if node.label == "+" else first - second
            if not right.text:
                return left, constant
            if not left.text:
                return self.scope.write(f"A {node.label} B", plus(left, constant), right), 0
            return self.scope.write(f"A {node.label} B", left, right), constant
        return self.whole(node), 0

    def whole(self, node: Node) -> Phrase:
        write = self.scope.write
        if node.form == "number":
            return Phrase(node.text.replace("i", "j"))
        if node.form == "name" and node.label in _CONSTANTS:
            return write(_CONSTANTS[node.label])
        if node.form == "index" and node[0].form == "name":
            if [each.text for each in node.children[1:]] == [":"]:
                return write('np.ravel(A, order="F")', self.phrase(node[0]))
            return Phrase(f"{self.phrase(node[0]).text}[{', '.join(map(self.position, node.children[1:]))}]")
        if node.form == "slice" and node.strength < ATOM and node[2].number in (None, -1):
            down = node[2].number == -1
            call = "range" if node.is_child(1, "for") else "np.arange"
            return write(f"{call}(A, B{', -1' * down})", self.phrase(node[0]), self.phrase(node[1], -1 if down else 1))
        parts = [self.phrase(child) for child in node.children[node.form == "call" :]]
        if node.form == "assign":
            return Phrase(f"{parts[0].text} {node.label} {parts[1].text}", LOOSE)
        if node.form == "binary" and node.label == "*" and not any(map(self.is_number, node.children)):
            return write(self.times, *parts)
        if node.form == "binary":
            operator = _OPERATORS.get(node.label, node.label)
            return write("np.linalg.solve(A, B)" if "\\" in operator else f"A {operator} B", *parts)
        if node.form == "unary":
            return write(_OPERATORS.get(node.label, node.label) + "A", *parts)
        if node.form == "postfix" and "'" in node.label:
            return write("A.T", *parts)
        call = node.called if node.called in self.scope.helpers else IN_NUMPY.get(node.called, "")
        if template := _CALLS.get((node.called, len(parts))):
            return write(template, *parts)
        if call and len(parts) <= 5:
            return write(f"{call}({', '.join('ABCDE'[: len(parts)])})", *parts)
        raise Untranslatable

    def position(self, node: Node) -> str:
        if node.form != "slice":
            return self.phrase(node, -1).text
        if node[0].form == "blank":
            return ":"
        step = "" if node[2].form == "blank" else ":" + self.phrase(node[2]).text
        start, stop = self.phrase(node[0], -1).text, self.phrase(node[1], -2 * step.startswith(":-")).text
        return f"{start}:{'' if node[1].text == 'end' or (node[1].text, step) == ('1', ':-1') else stop}{step}"

    def is_number(self, node: Node) -> bool:
        if node.form in ("binary", "unary"):
            return all(map(self.is_number, node.children))
        return node.form == "number" or node.label == "pi" or self.names.get(node.label) in self.scope.counters

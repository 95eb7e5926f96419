"""The limits with which the original compares, and inputs that lie exactly on them, where >= and > part."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyport.bridge import mfile
from pyport.examining.inputs import Arguments, is_plain, with_argument
from pyport.locating.syntax import octave
from pyport.locating.syntax.tree import Node

# The way in which a limit on the right must move to leave an equal value on its other side.
_STEPS = {">=": 1, "<": 1, "<=": -1, ">": -1}


@dataclass(frozen=True)
class Threshold:
    file: str
    limit: Node  # a number, a constant or a parameter; or else what is rounded, since halves go one way
    step: int
    compared: str = ""  # the variable on the other side, if it stands there as it is

    @property
    def mode(self) -> str:
        """That of a run in which this one is moved."""
        return f"beside {self.file} {self.limit.start}"


def thresholds(sources: Mapping[str, str]) -> Iterator[Threshold]:
    """A tie between two computed values is none, since a right port may break it in its own way."""
    for file, source in sources.items():
        tree = octave.parse(source) if any(sign in source for sign in ("<", ">", "round")) else None
        nodes = list(tree.walk()) if tree else []
        constants = {name for each in mfile.signatures(source) for name in each.parameters} | set(_settings(nodes))
        constants -= _computed(nodes)
        for node in (each for each in nodes if each.statement.form != "while"):
            if node.called == "round" and len(node.children) == 2:
                yield Threshold(file, node[1], -1)
            for side in (1, 0) if node.form == "binary" and node.label in _STEPS else ():
                if node[side].number is not None or (node[side].form == "name" and node[side].label in constants):
                    yield Threshold(
                        file, node[side], _STEPS[node.label] * (1 if side else -1), node[1 - side].root_name
                    )


def _settings(nodes: Sequence[Node]) -> dict[str, float]:
    numbers = ((node[0].label, node[1].number) for node in nodes if node.form == "assign" and node[0].form == "name")
    return {name: number for name, number in numbers if number is not None}


def _computed(nodes: Sequence[Node]) -> set[str]:
    setting = (node for node in nodes if node.form in ("assign", "for") and len(node.children) > 1)
    return {name for node in setting if node[1].number is None or node.label != "=" for name in node[0].names()}


def marked(sources: Mapping[str, str], listed: Sequence[Threshold]) -> dict[str, str]:
    """The sources with each limit passed through bridge/m/pyport_probe.m, which moves it in its own mode alone."""
    insertions = {(each.file, each.limit.start, "pyport_probe('limit', ") for each in listed}
    insertions |= {(each.file, each.limit.end, f", '{each.mode}', {each.step})") for each in listed}
    staged = dict(sources)
    for file, at, text in sorted(insertions, reverse=True):
        staged[file] = staged[file][:at] + text + staged[file][at:]
    return staged


def with_zeros(arguments: Arguments) -> Iterator[Arguments]:
    """Sums and products with zeros are exact, and often land on a limit, as sigmoid(X * 0) does on 0.5."""
    sizes = {k: value.size for k, value in enumerate(arguments) if is_plain(value) and value.any()}
    for k in sorted(sizes, key=lambda k: (sizes[k] == 1, sizes[k]))[:2]:
        yield with_argument(arguments, k, np.zeros_like(arguments[k]))


def with_limit(arguments: Arguments, parameters: Sequence[str], threshold: Threshold) -> Iterator[Arguments]:
    """An argument that is compared as it was given gets the limit itself, in place of its nearest element."""
    given, limit = dict(zip(parameters, arguments, strict=False)), threshold.limit
    nodes = list(_function_of(limit).walk())
    number: Any = given.get(limit.text, _settings(nodes).get(limit.text, limit.number))
    value = given.get(threshold.compared)
    is_as_given = threshold.compared not in _computed(nodes) | set(_settings(nodes))
    is_number = isinstance(number, float) or (is_plain(number) and number.size == 1)
    if value is not None and is_plain(value) and is_as_given and is_number:
        changed = value.copy()
        changed.flat[np.argmin(abs(value * 1.0 - number))] = np.ravel(number)[0]
        yield with_argument(arguments, list(given).index(threshold.compared), changed)


def _function_of(node: Node) -> Node:
    while node.parent and node.form != "function":
        node = node.parent
    return node

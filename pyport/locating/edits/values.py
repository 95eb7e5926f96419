"""Rules for positions, numbers and variables."""

from collections.abc import Iterator
from itertools import product
from string import digits

from pyport.locating.edits.original import IN_NUMPY
from pyport.locating.edits.rule import Proposal, Scope, becomes, counts, rule
from pyport.locating.syntax import templates
from pyport.locating.syntax.passage import Splice
from pyport.locating.syntax.tree import ATOM, COMPARISON, RANGE, SIGN, SUM, Form, Node, Phrase

_POSITIONS: tuple[Form, ...] = ("name", "number", "binary", "unary", "call", "index", "attribute")
_FINDERS = {"argmax", "argmin", "argsort", "searchsorted", "flatnonzero", "index", "find"}
_RANGES = {"range", "xrange", "arange", "linspace"}


def plus(phrase: Phrase, step: int) -> Phrase:
    """A whole number added to a phrase, which may be empty."""
    if not phrase.text:
        return Phrase(str(step), ATOM if step >= 0 else SIGN)
    return Phrase(f"{phrase.held(SUM)} {'+-'[step < 0]} {abs(step)}", SUM) if step else phrase


def moved(node: Node, step: int) -> Phrase:
    """As a person would write it: `i + 1` less one is `i`."""
    if node.number is not None and node.number.is_integer():
        return plus(Phrase(""), int(node.number) + step)
    if node.form == "binary" and node.strength == SUM and node[1].text.isdigit():
        return plus(node[0].phrase, int(node.label + node[1].text) + step)
    return plus(node.phrase, step)


def _by_one(node: Node, doubt: int = 0) -> Iterator[Proposal]:
    """A stray `- 1` is likelier than one that is missing on another line, so its removal costs less."""
    for step in (1, -1) if node.number == 0 else (-1, 1):  # in a pair, x[-1] would do as well as x[1]
        phrase = moved(node, step)
        yield becomes(node, phrase, str(step), doubt - (node.form == "binary" and phrase.text == node[0].text))


def _ends(node: Node) -> list[Node]:
    if node.form == "slice":
        return [end for end in node.children[:2] if end.form != "blank"]
    return [end for end in node.children[1:3] if end.form != "keyword"] if node.called in _RANGES else []


@rule("call", "slice")
def end_moved(node: Node, scope: Scope) -> Iterator[Proposal]:
    ends = _ends(node)
    for end in ends:
        yield from (proposal._replace(manner=f"{end is ends[-1]} {proposal.manner}") for proposal in _by_one(end))
    for steps in product((-1, 1), repeat=2) if len(ends) == 2 else ():
        splices = [templates.put(end, moved(end, step)) for end, step in zip(ends, steps, strict=True)]
        yield Proposal(splices, str(steps), 1 if steps[0] == steps[1] else 2)
    if node.form == "call" and len(ends) == 1:
        for step in (0, 1):
            yield Proposal([Splice(ends[0].start, ends[0].end, f"1, {moved(ends[0], step).text}")], str(step), 1)
    if node.called == "linspace" and len(node.children) > 3:
        yield from _by_one(node[3])


@rule("slice")
def end_opened_or_closed(node: Node, scope: Scope) -> Iterator[Proposal]:
    if not scope.python:
        whole = node.strength == RANGE and counts(node)
        yield from (becomes(node, Phrase(text), text) for text in ([":"] if whole else ["2:end", "1:end - 1"]))
        return
    start, stop, step = (part.text for part in node.children)
    other_start, other_stop = "" if start else "1", "" if stop else "-1"
    for first, last in ((other_start, stop), (start, other_stop), (other_start, other_stop)):
        yield becomes(node, Phrase(f"{first}:{last}" + f":{step}" * bool(step)), f"{first}:{last}")
    ends = [end.number or 0 for end in node.children[:2] if end.form == "blank" or end.number is not None]
    for shift in (-1, 1) if len(ends) == 2 and not step else ():  # an end may come to the edge, or leave it
        yield becomes(node, Phrase(":".join(f"{end + shift:g}" * bool(end + shift) for end in ends)), str(shift))
    if step or not (start or stop):
        yield becomes(node, Phrase(f"{start}:{stop}" + ":-1" * (not step)), "step", 1)


@rule("slice")
def start_clamped(node: Node, scope: Scope) -> Iterator[Proposal]:
    """In Python, a start that falls below zero counts from the end."""
    if node[0].form in ("binary", "name"):
        yield becomes(node[0], scope.write("max(A, 0)", node[0]), "", node[0].form == "name")


@rule("call", "slice")
def direction_changed(node: Node, scope: Scope) -> Iterator[Proposal]:
    if node.form == "slice" and node.strength == RANGE:
        template = "B:-1:A" if node[2].form == "blank" else "B:A"
        yield becomes(node, scope.write(template, node[0], node[1]))
    elif node.called in ("range", "arange"):
        yield becomes(node, scope.write("A[::-1]", node))
        if len(node.children) == 3:
            yield Proposal([Splice(node[2].end, node[2].end, ", -1")])
        for step in node.children[3:4]:
            yield Proposal([Splice(node[2].end, step.end, "")])


@rule(*_POSITIONS)
def position_moved(node: Node, scope: Scope) -> Iterator[Proposal]:
    parent = node.parent
    is_used = parent and counts(node) and parent.form in ("index", "tuple", "call") and node not in _ends(parent)
    is_side = parent and parent.form == "index" and parent[0].label == "shape"
    if (
        (is_used and not is_side)
        or node.called in _FINDERS
        or (node.form == "index" and node[0].called in ("where", "nonzero"))
    ):
        yield from _by_one(node)
    if scope.python and node.is_child(1, "index") and node.number is None and not scope.is_count(node):
        yield becomes(node, scope.write("np.asarray(A, dtype=int) - 1", node), "whole", 2)


@rule(*_POSITIONS)
def count_moved(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A counter that is used as a number, so that it matters where it starts."""
    parent = node.parent
    if parent is None or not scope.is_value(node) or node.form == "number" or node.is_child(0, "index", "attribute"):
        return
    if node.strength == COMPARISON:
        return
    if (parent.form == "binary" and parent.strength == SUM) or (counts(node) and parent.form != "binary"):
        return
    if scope.is_count(node) or (node.form == "binary" and node[1].text == "1"):
        yield from _by_one(node, 1)
    elif parent.form in ("assign", "return", "tuple", "call") or parent.strength == COMPARISON or node.form == "name":
        yield from _by_one(node, 4)


@rule("number")
def number_changed(node: Node, scope: Scope) -> Iterator[Proposal]:
    size, original = node.number, scope.original
    if size is None:
        return
    foreign = original.excess(size) > 0
    for other, text in original.numbers.items():
        if other != size:
            yield becomes(node, Phrase(text), f"{size} {text}", 2 * (not foreign) + 2 * (original.excess(other) >= 0))
    if size.is_integer():
        yield from _by_one(node, 2)
    for other in (size / 2, size * 2) if size and not counts(node) else ():
        yield becomes(node, Phrase(f"{other:g}"), f"{size} {other}", 4)
    for text in ("np.inf", "-np.inf") if node.is_child(1, "assign") and original.words["Inf"] else ():
        yield becomes(node, scope.write(text if scope.python else text.replace("np.", "")), text, 1)


@rule("number")
def number_to_variable(node: Node, scope: Scope) -> Iterator[Proposal]:
    foreign = node.number is not None and not scope.original.words[node.number]
    for name in scope.visible(node):
        yield becomes(node, Phrase(name), f"{node.text} {name}", 2 * (name not in scope.unread) + 2 * (not foreign))


@rule("name")
def other_variable(node: Node, scope: Scope) -> Iterator[Proposal]:
    if node.is_child(0, "call", "for") or node.label in templates.LIBRARIES or node.statement.form == "function":
        return
    for name in scope.visible(node):
        if name != node.label:
            alike = (name in scope.counters) == (node.label in scope.counters)
            lost = scope.original.excess(name) < 0 < scope.original.excess(node.label)
            siblings = len(name) > 1 and name.rstrip(digits) == node.label.rstrip(digits)
            likely = name in scope.unread or lost or siblings or node.label not in scope.variables
            alike = alike and not _is_unlike(name, node, scope)
            is_copied = lost and siblings  # a line that was copied from the one before, and not renumbered
            doubt = 2 * (not likely) + 2 * (not alike) + 2 * node.is_target - 2 * is_copied
            yield becomes(node, Phrase(name), f"{node.label} {name}", doubt)


def _is_unlike(name: str, node: Node, scope: Scope) -> bool:
    """Whether one is a number and the other an array, or the like."""
    return name in scope.shapes and scope.axes(node) not in (3, len(scope.shapes[name]))


@rule("index", "call", "binary", "attribute")
def variable_for_expression(node: Node, scope: Scope) -> Iterator[Proposal]:
    """Something is worked out afresh, and wrongly, that the author already has under a name."""
    for name in scope.visible(node) if scope.is_value(node) and node.root_name not in templates.LIBRARIES else ():
        fits = name in scope.shapes and (scope.is_count(node) or not _is_unlike(name, node, scope))
        if fits or name in scope.unread:
            yield becomes(node, Phrase(name), f"{node.text} {name}", 3 * (name not in scope.unread))


@rule("index", "call")
def other_expression(node: Node, scope: Scope) -> Iterator[Proposal]:
    """One that the author wrote elsewhere, as when a line was copied and not changed enough."""
    others = {other.text: other for other in scope.passage.by_form[node.form] if other.start < node.statement.end}
    for other in list(others.values())[:20] if scope.is_value(node) else ():
        if not (other.start <= node.start < other.end or node.start <= other.start < node.end):
            yield becomes(node, other.phrase, f"{node.text} {other.text}", 2 * (node.form == "call"))


@rule("name")
def misspelt(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A function of NumPy's, written as in Octave."""
    constants = {"pi": "np.pi", "Inf": "np.inf", "inf": "np.inf", "NaN": "np.nan", "eps": "np.finfo(float).eps"}
    names = IN_NUMPY | constants | {"zeros": "np.zeros", "ones": "np.ones", "true": "True", "false": "False"}
    if node.label in names and node.label not in scope.variables and node.label not in scope.helpers:
        yield becomes(node, scope.write(names[node.label]))


@rule("call")
def called_for_indexed(node: Node, scope: Scope) -> Iterator[Proposal]:
    """x(i), where x is an array."""
    if node[0].form == "name" and node.called in scope.variables and len(node.children) > 1:
        for step in (0, -1):
            positions = ", ".join(moved(position, step).text for position in node.children[1:])
            yield becomes(node, Phrase(f"{node.called}[{positions}]"), str(step))


@rule("assign")
def edge_left_alone(node: Node, scope: Scope) -> Iterator[Proposal]:
    """`x *= 2` becomes `x[1:] *= 2`, and an array on the right loses the same edge."""
    if node.label != "=" and node[0].form == "name" and scope.axes(node[0]):
        shape = scope.shape(node[0])
        alike = [each for each in node[1].walk() if each.form == "name" and shape and scope.shape(each) == shape]
        for part in ("1:", ":-1", "1:-1", ":, 1:"):
            yield Proposal([Splice(each.end, each.end, f"[{part}]") for each in (node[0], *alike)], part)


@rule("name", "index")
def part_taken(node: Node, scope: Scope) -> Iterator[Proposal]:
    """An array for one of its elements, rows or columns, and the reverse."""
    if not (scope.may_be_array(node) or (node.form == "index" and node.is_target)):
        return
    shape = "A[{}]" if scope.python else "A({})"
    if node.form == "index" and scope.python and node[1].text == ":" and len(node.children) == 3:
        rows = scope.write("np.arange(len(A))", node[0])
        yield Proposal([templates.put(node[1], rows)], "pairs", 1)
    loops = [name for loop in node.ancestors() if loop.form == "for" for name in sorted(loop[0].names())]
    if node.form == "index":
        for whole in (each for each in node.children[1:] if each.text == ":" and node.is_target and loops):
            yield becomes(whole, Phrase(loops[0]), "pass")._replace(quoted=node)
        yield becomes(node, node[0].phrase, "whole")
        positions = [position.text for position in node.children[1:]]
        others = [f":, {positions[0]}", f"{positions[0]}, :"] if len(positions) == 1 else []
        others += [f":, {positions[1]}", f"{positions[0]}, :", *positions] if len(positions) == 2 else []
        for order, text in enumerate(others):
            yield Proposal([Splice(node[1].outer_start, node.children[-1].outer_end, text)], str(order))
    elif not node.is_child(0, "index"):
        for position in (*loops[:2], *(("0", "1", "-1") if scope.python else ("1", "end"))):
            yield becomes(node, scope.write(shape.format(position), node), position, 1 + (position not in loops))

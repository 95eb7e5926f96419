"""Rules on the order in which steps are taken, such as summing and squaring."""

from collections.abc import Iterator

from pyport.locating.edits.rule import Proposal, Scope, becomes, rule
from pyport.locating.syntax import templates
from pyport.locating.syntax.passage import Splice
from pyport.locating.syntax.tree import PRODUCT, SUM, Node, Phrase


def subject_of(node: Node) -> Node | None:
    """What a step is taken on: x in f(x, 1), x.f(), x ** 2, 1 / x and 1 - x."""
    if node.form == "binary":
        operands = [each for each in node.children if each.number is None]
        return operands[0] if len(operands) == 1 else None
    if node.form != "call":
        return None
    inner = node.children[1:2] if templates.is_library_call(node) else node[0].children[:1]
    return next((each for each in inner if each.form != "keyword"), None)


def _taken_on(step: Node, subject: Node, value: Phrase) -> Phrase:
    before, after = step.source[step.start : subject.outer_start], step.source[subject.outer_end : step.end]
    return Phrase(before + value.held(subject.needed_strength) + after, step.strength)


@rule("call", "binary")
def steps_exchanged(node: Node, scope: Scope) -> Iterator[Proposal]:
    """f(g(x)) becomes g(f(x)), as when a sum is squared where the squares should be summed."""
    if (inner := subject_of(node)) and (value := subject_of(inner)):
        yield becomes(node, _taken_on(inner, value, _taken_on(node, inner, value.phrase)))
        if node.called and inner.called:  # or each keeps its options: the least of the means, or the mean of the least
            ends = [(each[0].end, len(each.called)) for each in (node, inner)]
            names = (inner.called, node.called)
            yield Proposal([Splice(end - size, end, name) for (end, size), name in zip(ends, names, strict=True)])


@rule("call", "binary")
def step_spread(node: Node, scope: Scope) -> Iterator[Proposal]:
    """f(a - b) becomes f(a) - f(b), f(a) - b or a - f(b); and each of those becomes f(a - b)."""
    if (inner := subject_of(node)) and inner.form == "binary" and inner.strength in (SUM, PRODUCT):
        left, right = (_taken_on(node, inner, each.phrase) for each in inner.children)
        for operands in ((left, right), (left, inner[1]), (inner[0], right)):
            yield becomes(node, scope.write(f"A {inner.label} B", *operands))
    if node.form == "binary" and node.strength in (SUM, PRODUCT):
        first, second = map(subject_of, node.children)
        for step, subject, (one, other) in (
            (node[0], first, (first, second)),
            (node[0], first, (first, node[1])),
            (node[1], second, (node[0], second)),
        ):
            if subject and one and other:
                whole = scope.write(f"A {node.label} B", one, other)
                yield becomes(node, _taken_on(step, subject, whole))


@rule("call")
def weighted(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A plain mean becomes one that is weighted by one of the author's arrays."""
    if node.called in ("mean", "average") and (subject := subject_of(node)):
        for name in (each for each in scope.visible(node) if len(scope.shapes.get(each, ())) == 1):
            yield becomes(node, scope.write("np.average(A, axis=0, weights=B)", subject, Phrase(name)), name)

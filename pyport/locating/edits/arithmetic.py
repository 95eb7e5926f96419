"""Rules for operators, brackets, terms and factors."""

from collections.abc import Iterator
from itertools import product

from pyport.locating.edits.rule import VALUES, Proposal, Rule, Scope, becomes, counts, exchanged, is_whole, rule
from pyport.locating.syntax.passage import Splice
from pyport.locating.syntax.tree import COMPARISON, PRODUCT, SUM, Node, Phrase


def operator(cost: int, *changes: str) -> Rule:
    """In each change, such as `+ -`, the first operator becomes each of the others. Nothing else is touched."""
    others = {change.split()[0]: change.split()[1:] for change in changes}

    def propose(node: Node, scope: Scope) -> Iterator[Proposal]:
        at = node.source.find(node.label, node[0].outer_end)
        for other in others.get(node.label, ()):
            word = f" {other} " if other.isalpha() and node.source[at - 1] != " " else other
            yield Proposal([Splice(at, at + len(node.label), word)], f"{node.label} {other}")

    return Rule(cost, ("binary", "assign"), propose)


def _operands(node: Node) -> list[Node]:
    """The operands of a run of operators that no brackets divide."""
    if node.form not in ("binary", "unary"):
        return [node]
    return [part for child in node.children for part in ([child] if child.bracketed else _operands(child))]


def _is_outermost(node: Node) -> bool:
    return node.bracketed or node.parent is None or node.parent.form not in ("binary", "unary")


@rule("binary")
def brackets_added(node: Node, scope: Scope) -> Iterator[Proposal]:
    if not _is_outermost(node):
        return
    operands = _operands(node)[:12]
    grouped = {(inner.start, inner.end) for inner in node.walk()}
    for position, first in enumerate(operands):
        for last in operands[position + 1 :]:
            start, end = first.outer_start, last.outer_end
            if (start, end) not in grouped:
                # Brackets after a * change nothing but the rounding, unless there is a sum within them.
                likely = node.source[:start].rstrip().endswith(("/", "-", "**", "^")) or "+" in node.text
                splices = [Splice(start, start, "("), Splice(end, end, ")")]
                yield Proposal(splices, node.source[start:end], 0 if likely or " - " in node.text else 2, first)


@rule("binary", "unary")
def brackets_removed(node: Node, scope: Scope) -> Iterator[Proposal]:
    if node.bracketed and node.strength < node.needed_strength:
        yield Proposal([Splice(node.outer_start, node.outer_end, node.text)], node.text)


@rule("binary", "call")
def bracket_moved(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A bracket, also that of a call, takes in more operands or fewer: f(a) / b for f(a / b), and the reverse."""
    is_call = node.form == "call"
    if (len(node.children) != 2 or node[1].form == "keyword") if is_call else not node.bracketed:
        return
    inside, outermost = _operands(node[1] if is_call else node), node
    while outermost.parent and outermost.parent.form in ("binary", "unary"):
        outermost = outermost.parent
        if outermost.bracketed:
            break
    outside = [] if outermost is node else _operands(outermost)
    opening = Splice(node.start, node[1].outer_start, "") if is_call else Splice(node.outer_start, node.start, "")
    closing = Splice(node.end - 1, node.end, "") if is_call else Splice(node.end, node.outer_end, "")
    for bracket, places in (
        (closing, [each.outer_end for each in (*inside[:-1], *outside) if each is not node and each.end > node.start]),
        (opening, [each.outer_start for each in (*inside[1:], *outside) if each is not node and each.start < node.end]),
    ):
        text = node.source[bracket.start : bracket.end]
        yield from (Proposal([bracket, Splice(at, at, text)], node.called) for at in places)


@rule("binary")
def operands_exchanged(node: Node, scope: Scope) -> Iterator[Proposal]:
    if node.label in ("-", "/", "./", "\\", "@", "**", "^", ".^", "%", "//") or (
        node.label == "*" and not scope.python
    ):
        yield exchanged(node[0], node[1], node.label, -(node.label == "-"))


@rule("binary")
def operand_removed(node: Node, scope: Scope) -> Iterator[Proposal]:
    if node.strength == COMPARISON or counts(node):
        return
    for kept, gone in ((node[0], node[1]), (node[1], node[0])):
        foreign = gone.number is not None and scope.original.excess(abs(gone.number)) > 0
        yield becomes(node, kept.phrase, gone.text, 0 if foreign else 2 + (kept.number is not None))


@rule(*VALUES, "number")
def sign_changed(node: Node, scope: Scope) -> Iterator[Proposal]:
    if node.form == "unary":
        yield becomes(node, node[0].phrase, node.label)
    elif scope.is_value(node) and _is_term(node) and node.number != 0:
        is_tested = node.parent is not None and node.parent.strength == COMPARISON
        yield becomes(node, scope.write("-A", node), "", 2 * (node.form != "number" or is_tested))


@rule("if", "while")
def condition_negated(node: Node, scope: Scope) -> Iterator[Proposal]:
    yield becomes(node[0], scope.write("not A" if scope.python else "!A", node[0]))


def _is_term(node: Node) -> bool:
    """Whether a factor on this node would differ from one on what holds it."""
    parent = node.parent
    if parent is None or counts(node) or node.is_child(0, "attribute", "index", "postfix"):
        return False
    return parent.form != "unary" and not (parent.form == "binary" and parent.strength == PRODUCT)


def _quantities(node: Node, scope: Scope) -> Iterator[tuple[Phrase, int]]:
    """What could have been left out here, each with its doubt: a variable, or one of the original's numbers."""
    original = scope.original
    for size, text in ({2.0: "2"} | original.numbers).items():
        if size:
            yield Phrase(text), 0 if original.excess(size) < 0 else 1 if size == 2 else 2
    for name in scope.visible(node):
        yield Phrase(name), 0 if name in scope.unread else 1 if original.excess(name) < 0 else 3
    yield from ((size, 2) for size in scope.sizes)
    if original.words["pi"] > original.translated_words["pi"]:
        yield scope.write("np.pi" if scope.python else "pi"), 0


@rule(*VALUES)
def factor_added(node: Node, scope: Scope) -> Iterator[Proposal]:
    if scope.is_value(node) and _is_term(node) and node.strength != COMPARISON:
        is_likely = node.strength == PRODUCT or is_whole(node)  # a factor is lost from a product, or from the end
        for quantity, doubt in _quantities(node, scope):
            for template in ("A / B", "A * B" if scope.python else "A .* B") if quantity.text != "1" else ():
                yield becomes(node, scope.write(template, node, quantity), template + quantity.text, doubt - is_likely)


@rule(*VALUES)
def product_added(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A term such as `rate * x`, one of whose factors is otherwise never used."""
    if scope.is_value(node) and node.parent and node.parent.form in ("assign", "return", "tuple", "list"):
        visible = scope.visible(node)
        for unused, other in product(sorted(scope.unread.intersection(visible)), visible):
            for template in ("A + B * C", "A - B * C") if unused != other else ():
                yield becomes(
                    node, scope.write(template, node, Phrase(unused), Phrase(other)), template + unused + other
                )


@rule(*VALUES)
def term_added(node: Node, scope: Scope) -> Iterator[Proposal]:
    in_sum = node.parent is not None and node.parent.form == "binary" and node.parent.strength == SUM
    if scope.is_value(node) and not in_sum and not node.is_child(0, "attribute", "index", "postfix"):
        for quantity, doubt in _quantities(node, scope):
            for template in ("A + B", "A - B"):
                phrase = scope.write(template, node, quantity)
                yield becomes(node, phrase, template + quantity.text, doubt + (not _is_term(node)))


@rule(*VALUES)
def raised(node: Node, scope: Scope) -> Iterator[Proposal]:
    if scope.is_value(node) and not counts(node):
        yield becomes(node, scope.write("A ** 2" if scope.python else "A .^ 2", node), "", scope.original.doubt("^"))
        for name in sorted(scope.counters.intersection(scope.visible(node))) if node.form == "name" else ():
            yield becomes(node, scope.write("A ** B" if scope.python else "A .^ B", node, Phrase(name)), name, 3)

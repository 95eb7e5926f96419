"""Rules that take a whole expression or statement from the original, for a line that is wrong in several ways."""

from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import combinations, islice, permutations

from pyport.locating.edits import statements
from pyport.locating.edits.original import words
from pyport.locating.edits.rule import Proposal, Scope, becomes, rule
from pyport.locating.edits.translator import Translator, Untranslatable
from pyport.locating.syntax.passage import Splice
from pyport.locating.syntax.tree import Node, Phrase

_MOST_NAMINGS = 12
_MOST_READINGS = 8


def _value(statement: Node) -> Node | None:
    """The expression that a statement is about."""
    if statement.form in ("assign", "for"):
        return statement[1]
    return statement[0] if statement.children else None


def _likeness(ours: Counter[str | float], theirs: Counter[str | float]) -> float:
    return (ours & theirs).total() / max((ours | theirs).total(), 1)


def _counterparts(node: Node, value: Node, scope: Scope) -> list[Node]:
    """The two statements of the original that are most like this one."""
    family = ("assign",) if node.form in ("assign", "return") else ("for",) if node.form == "for" else ("if", "while")
    ours = words(value.walk())

    def likeness(other: Node) -> float:
        same_target = other.form in ("assign", "for") and other[0].root_name == node[0].root_name
        return _likeness(ours, words((_value(other) or other).walk())) + same_target / 2

    return sorted((other for other in scope.original.nodes if other.form in family), key=likeness, reverse=True)[:2]


def _namings(borrowed: Node, place: Node, scope: Scope) -> Iterator[Mapping[str, str]]:
    """Ways to give the original's variables the author's names: those of the line itself first."""
    used = [node.label for node in borrowed.walk() if node.form == "name" and node.label in scope.original.variables]
    known = {name: name for name in used if name in scope.variables}
    unknown = list(dict.fromkeys(name for name in used if name not in known))
    near = [node.label for node in place.walk() if node.form == "name" and node.label in scope.variables]
    free = [name for name in dict.fromkeys([*near, *scope.visible(place)]) if name not in scope.original.variables]
    for names in islice(permutations(free, len(unknown)), _MOST_NAMINGS):
        yield known | dict(zip(unknown, names, strict=True))


def _readings(borrowed: Node, place: Node, scope: Scope) -> list[Phrase]:
    """Ways to write a piece of the original in the author's code, those most like what is there first."""
    found: dict[Phrase, None] = {}
    for names in _namings(borrowed, place, scope):
        counters = [name for name in names if names[name] in scope.counters][:3] if scope.python else []
        lowered = [set(some) for count in range(len(counters) + 1) for some in combinations(counters, count)]
        for from_zero in lowered:
            for times in ("A * B", "A @ B", "np.dot(A, B)") if scope.python and " * " in borrowed.text else ("A * B",):
                try:
                    found[Translator(scope, names, from_zero, times).phrase(borrowed)] = None
                except Untranslatable:
                    return []
    matcher = SequenceMatcher(None, b=place.text, autojunk=False)

    def likeness(phrase: Phrase) -> float:
        matcher.set_seq1(phrase.text)
        return matcher.quick_ratio()

    return sorted(found, key=likeness, reverse=True)[:_MOST_READINGS]


@rule("assign", "return", "if", "while", "for")
def formula_borrowed(node: Node, scope: Scope) -> Iterator[Proposal]:
    value = _value(node)
    for rank, other in enumerate(_counterparts(node, value, scope) if value else ()):
        borrowed = _value(other)
        assert value is not None
        for order, phrase in enumerate(_readings(borrowed, value, scope) if borrowed else ()):
            doubt = rank + (order > 1)
            if node.form == "assign":
                yield Proposal([Splice(node[0].outer_end, node.end, f" {other.label} {phrase.text}")], doubt=doubt)
            else:
                yield becomes(value, phrase, doubt=doubt)


@rule("binary", "call")
def part_borrowed(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A term or a factor of the original that the whole translation lacks is added to one of its lines."""
    statement = node.statement
    if node is not _value(statement) or statement.form == "for":
        return
    for other in _counterparts(statement, node, scope):
        for part in (_value(other) or other).walk():
            if part.form != "binary" or not any(scope.original.excess(word) < 0 for word in words(part[1].walk())):
                continue
            calls = (each.called for each in part[1].walk() if each.called)
            doubt = 0 if any(not scope.original.translated_words[call] for call in calls) else 2  # 0: used nowhere
            for phrase in _readings(part[1], node, scope)[:3]:
                sign = {"&&": "and", "||": "or"}.get(part.label, part.label.lstrip(".")) if scope.python else part.label
                if sign.lstrip(".") in ("+", "-", "*", "/", "and", "or", "&&", "||", "&", "|"):
                    yield becomes(node, scope.write(f"A {sign} B", node, phrase), doubt=doubt)


@rule("assign", "return", "for", "while", "if")
def statement_borrowed(node: Node, scope: Scope) -> Iterator[Proposal]:
    """An assignment that the original has, to a variable that the translation sets less often."""
    if not statements.stands_alone(node):
        return
    ours = Counter(each[0].root_name for each in scope.passage.by_form["assign"])
    assignments = [other for other in scope.original.nodes if other.form == "assign"]
    theirs = Counter(other[0].root_name for other in assignments)
    for other in assignments:
        name = other[0].root_name
        if name in scope.variables and ours[name] < theirs[name]:
            for phrase in _readings(other, node, scope)[:4]:
                lines = [phrase.text + ";" * (not scope.python)]
                doubt = 2 * (name not in node.names())
                yield Proposal([statements.beside(node, lines)], doubt=doubt)
                if node.parent and node is node.parent[-1] and node.form != "return":
                    yield Proposal([statements.beside(node, lines, after=True)], doubt=doubt)

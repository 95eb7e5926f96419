"""Rules that the table spells out: a pattern and what it becomes, another function, another option."""

import re
from collections.abc import Iterator
from itertools import combinations

from pyport.locating.edits.nesting import subject_of
from pyport.locating.edits.original import IN_NUMPY
from pyport.locating.edits.rule import VALUES, Proposal, Rule, Scope, becomes, counts, exchanged, is_whole, rule
from pyport.locating.syntax import templates
from pyport.locating.syntax.passage import Splice
from pyport.locating.syntax.tree import Node, Phrase


def rewrite(cost: int, patterns: str, *results: str) -> Rule:
    """In Python, whatever has the form of one of the patterns, which ` ; ` parts, becomes each of the results."""
    listed = patterns.split(" ; ")

    def propose(node: Node, scope: Scope) -> Iterator[Proposal]:
        for pattern in listed:
            found: dict[str, Node] = {}
            if templates.match(templates.template(pattern, scope.passage.language), node, found):
                if scope.may_be_array(node) if pattern == "A" else scope.is_value(node):
                    values = [found[hole] for hole in sorted(found)]
                    yield from (becomes(node, scope.write(result, *values), result) for result in results)
                return

    # Most patterns name a function that the code never mentions, and need not even be parsed.
    signs = [re.findall(r"[a-z]\w{2,}|$", pattern.replace("linalg", ""))[0] for pattern in listed]
    return Rule(cost, VALUES, propose, "python", signs)


def rewrite_octave(cost: int, patterns: str, *results: str) -> Rule:
    return rewrite(cost, patterns, *results).in_octave


def wrap(cost: int, *results: str, sign: str | float = "") -> Rule:
    """Any array A becomes each of the results. That is likelier if the original has more of the `sign`."""

    def propose(node: Node, scope: Scope) -> Iterator[Proposal]:
        is_pointless = isinstance(sign, float) and not scope.original.words[sign]
        if scope.may_be_array(node) and not node.is_child(0, "attribute") and not is_pointless:
            doubt = (node.form != "name" and not is_whole(node)) + min(scope.original.doubt(sign) if sign else 0, 2)
            fitting = (result for result in results if scope.axes(node) > 1 or not re.search(_OF_A_TABLE, result))
            yield from (becomes(node, scope.write(result, node), result, doubt) for result in fitting)

    return Rule(cost, VALUES, propose, "python")


def usual_step(cost: int, *results: str) -> Rule:
    """A number or an array A becomes each of the results. Restructured code may need a step that the original lacks."""

    def propose(node: Node, scope: Scope) -> Iterator[Proposal]:
        if scope.is_value(node) and not counts(node) and not node.is_child(0, "attribute", "index"):
            yield from (becomes(node, scope.write(each, node), each, 2 * (not is_whole(node))) for each in results)

    return Rule(cost, VALUES, propose, "python")


def rename(cost: int, *families: str) -> Rule:
    """A function or an attribute becomes each other one of its family."""
    others = {name: family.split() for family in families for name in family.split()}

    def propose(node: Node, scope: Scope) -> Iterator[Proposal]:
        if node.label not in others or node.label in scope.variables:
            return
        for name in others[node.label]:
            doubt = min(scope.original.doubt(name), 2) + (scope.original.excess(node.label) <= 0)
            in_numpy = scope.python and node.form == "name" and name not in ("min", "max", "int", "sum", "any", "all")
            if name != node.label:
                splice = Splice(node.end - len(node.label), node.end, scope.numpy * in_numpy + name)
                yield Proposal([splice], f"{node.label} {name}", doubt)

    return Rule(cost, ("name", "attribute"), propose, signs=list(others))


def option(cost: int, functions: str, *settings: str) -> Rule:
    """A call of one of these functions gets each setting, such as `axis=0`, or loses the one that it has."""
    names = set(functions.split())

    def propose(node: Node, scope: Scope) -> Iterator[Proposal]:
        if node.called not in names or (node.called in _OF_SEVERAL and not templates.is_library_call(node)):
            return
        is_flat = (subject := subject_of(node)) and scope.axes(subject) < 2 and node.called not in _OF_SEVERAL
        if is_flat and settings[0].startswith(("axis", "keepdims")):
            return
        given = {child.label: child for child in node.children if child.form == "keyword"}
        for setting in settings:
            if present := given.get(setting.partition("=")[0]):
                yield Proposal([Splice(present.start, present.end, setting)], setting)
                yield Proposal([without(present)], "none")
                continue
            end = node.children[-1].outer_end if len(node.children) > 1 else node.end - 1
            splices = [Splice(end, end, ", " * (len(node.children) > 1) + setting)]
            if scope.python and node[0].form == "name" and node.called in ("sum", "max", "min"):
                splices.append(Splice(node.start, node.start, scope.numpy))  # Python's own takes no options
            yield Proposal(splices, setting)

    return Rule(cost, ("call",), propose, "python" if "=" in settings[0] else "octave", functions.split())


def without(item: Node) -> Splice:
    """Take one item, and its comma, out of a call or a list."""
    assert item.parent is not None
    items = list(item.parent.children[item.parent.form in ("call", "index") :])
    position = items.index(item)
    if position:
        return Splice(items[position - 1].outer_end, item.outer_end, "")
    return Splice(item.outer_start, items[1].outer_start if items[1:] else item.outer_end, "")


def choice(cost: int, *families: str) -> Rule:
    """A string, or True or False, becomes each other one of its family."""
    others = {word: family.split() for family in families for word in family.split()}

    def propose(node: Node, scope: Scope) -> Iterator[Proposal]:
        word = node.text.strip("'\"")
        for other in others.get(word, ()):
            yield becomes(node, Phrase(node.text.replace(word, other)), other)

    return Rule(cost, ("text",), propose, signs=list(others))


@rule("call")
def other_axis(node: Node, scope: Scope) -> Iterator[Proposal]:
    """For an axis that is given without its name."""
    last = node.children[-1]
    axes = ("0", "1") if scope.python else ("1", "2")
    if last.text in axes and node.called in REDUCTIONS.split():
        yield becomes(last, Phrase(axes[last.text == axes[0]]))
        yield Proposal([without(last)], "none")


@rule("call", "attribute", "postfix")
def step_removed(node: Node, scope: Scope) -> Iterator[Proposal]:
    """f(x), x.f() or x.T becomes x."""
    if not scope.is_value(node) or node.root_name in templates.LIBRARIES:
        return
    name = node.called or node.label
    if node.form != "call":
        inner = [node[0]]
    else:
        inner = list(node.children[1:3]) if templates.is_library_call(node) else list(node[0].children[:1])
    doubt = 0 if scope.original.excess(name) > 0 else 2
    yield from (becomes(node, value.phrase, name, doubt) for value in inner if value.form != "keyword")


@rule(*VALUES)
def call_added(node: Node, scope: Scope) -> Iterator[Proposal]:
    """x becomes f(x), for a function that the original calls more often, or one of the author's own."""
    if not scope.is_value(node):
        return
    around = {outer.label for outer in node.ancestors() if outer.form == "function"}
    for name in (each for each in dict.fromkeys([*scope.original.functions, *scope.helpers]) if each not in around):
        known = name in scope.helpers or not scope.python
        call = name if known else IN_NUMPY.get(name)
        lost = scope.original.excess(name) < 0 or (name in scope.helpers and not scope.original.words[name])
        is_there = name in (node.called, node.parent and node.parent.called)
        if call and not is_there and name not in _NOT_OF_ONE_VALUE and (lost or name in scope.helpers or name == "abs"):
            yield becomes(node, scope.write(f"{call}(A)", node), name, 2 * (not lost) + (not is_whole(node)))


@rule("list")
def item_removed(node: Node, scope: Scope) -> Iterator[Proposal]:
    return (Proposal([without(item)], item.text) for item in node.children[:6] if scope.python)


@rule("assign", "return", "expression")
def values_exchanged(node: Node, scope: Scope) -> Iterator[Proposal]:
    """Two values of one line, wherever they stand in it; or two variables, all along it."""
    parts = [each for each in node.walk() if each.form in ("name", "index", "number") and scope.is_value(each)]
    for first, second in combinations(parts[:14], 2):
        if first.form == second.form and first.text != second.text and first.end <= second.start:
            yield exchanged(first, second, f"{first.text} {second.text}", first.form != "index")
    names = [each for each in parts if each.form == "name"]
    for pair in combinations(list(dict.fromkeys(each.label for each in names))[:6], 2):
        swapped = [templates.put(each, Phrase(pair[each.label == pair[0]])) for each in names if each.label in pair]
        yield Proposal(swapped, str(pair), 1)


@rule("call")
def argument_removed(node: Node, scope: Scope) -> Iterator[Proposal]:
    return (Proposal([without(argument)], f"{node.called} {argument.label}") for argument in node.children[2:])


@rule("call", "index", "tuple", "list")
def items_exchanged(node: Node, scope: Scope) -> Iterator[Proposal]:
    if node.parent and node.parent.form == "function":
        return
    items = [item for item in node.children[node.form in ("call", "index") :] if item.form != "keyword"]
    if node.form == "call" and not templates.is_library_call(node) and len(items) == 1 and node[0].children:
        items.insert(0, node[0][0])  # a.dot(b)
    for position, first in enumerate(items[:6]):
        for distance, second in enumerate(items[position + 1 : 6]):
            yield exchanged(first, second, node.called or node.root_name, min(distance, 1))


REDUCTIONS = """sum mean max min amax amin std var prod median cumsum cumprod argmax argmin any all norm sort argsort
nansum nanmean nanmax nanmin average ptp flip roll concatenate append stack repeat delete insert fft ifft fftshift
ifftshift diff trapz trapezoid count_nonzero unique gradient percentile quantile"""
_OF_SEVERAL = ("concatenate", "append", "stack")
_OF_A_TABLE = r"\.T|, ::?-?1|ravel|sum\(A, axis"  # what is no use on a flat array
_NOT_OF_ONE_VALUE = {"zeros", "ones", "eye", "mod", "rem", "dot", "linspace", "length", "numel", "size", "rows"}

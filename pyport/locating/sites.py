"""Where a mistake that was recognised from its numbers is written, as far as the form of the code tells."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pyport.locating.edits.statements import LOOPS, MAKERS, replaces_a_parameter
from pyport.locating.syntax.passage import Passage
from pyport.locating.syntax.tree import Node
from pyport.result import Finding, Place
from pyport.verdict.assessment import Assessment

_OF_A_RESULT = ("differs", "history", "gradient-s", "sequential-update", "parameter-mixed-up")  # how their codes begin


def _depth(node: Node) -> int:
    return sum(outer.form in LOOPS for outer in node.ancestors())


def _is_an_inner_loop(node: Node) -> bool:
    return node.form in LOOPS and node is node.statement and _depth(node) > 0


def _sums_everything(node: Node) -> bool:
    has_axis = len(node.children) > 2 or any(each.form == "keyword" for each in node.children)
    return node.called in ("sum", "mean") and not has_axis and _depth(node) > 0


def _is_the_only_sum(node: Node) -> bool:
    """One total then moves every parameter."""
    if not _sums_everything(node):
        return False
    loop = [outer for outer in node.ancestors() if outer.form in LOOPS][-1]
    return sum(map(_sums_everything, loop.walk())) == 1


def _skips_an_end(node: Node) -> bool:
    """`range(1, m)` or `range(m - 1)`."""
    if node.called not in ("range", "xrange") or len(node.children) not in (2, 3):
        return False
    start, stop = node[1].number if len(node.children) == 3 else 0, node[-1]
    change = stop.label if stop.form == "binary" and stop[1].number == 1 else ""
    return (start, change) in ((1, ""), (0, "-"))


def _is_an_alias(node: Node) -> bool:
    """`new = old`, where elements of `new` are set afterwards."""
    if (
        node.form != "assign"
        or node.label != "="
        or (node[0].form, node[1].form) != ("name", "name")
        or not node.parent
    ):
        return False
    later = (each for each in node.parent.walk() if each.form == "assign" and each.start > node.start)
    return any(each[0].form == "index" and each[0].root_name == node[0].label for each in later)


def _is_an_entry_before_the_loop(node: Node) -> bool:
    """A result is stored once outside the loop that stores the others."""
    name, block = _changed(node), node.statement.parent
    if not (name and block) or _depth(node):
        return False
    is_an_entry = node.form == "call" or node[0].form == "index" or (node[1].form == "list" and node[1].children)
    loops = (each for each in block.children if each.form in LOOPS and each.start > node.start)
    later = {_changed(inner) for loop in loops for inner in loop.walk()}
    return bool(is_an_entry) and name in later and any(each.called for each in node[-1].walk())


_FORMS: dict[str, Callable[[Node], bool]] = {
    "update-per-example": _is_an_inner_loop,
    "history-before-update": _is_an_entry_before_the_loop,
    "start-ignored": replaces_a_parameter,
    "gradient-summed": _sums_everything,
    "sequential-update": _is_an_alias,
    "indexing": _is_the_only_sum,
    "example-skipped": _skips_an_end,
}


def of_mistake(code: str, passages: Sequence[Passage]) -> list[Place]:
    """The lines that have the form in which this mistake is usually made."""
    fits = _FORMS.get(code)
    return [passage.place_at(node.start) for passage in passages for node in passage.nodes if fits and fits(node)]


def in_the_loop(found: Finding, assessed: Assessment, passages: Sequence[Passage]) -> Finding:
    """A finding on a loop's result, moved from the loop's first line to the last line in it that sets that result."""
    assert assessed.evidence
    loop = assessed.evidence.block
    if found.place != loop.place or not found.code.startswith(_OF_A_RESULT) or found.code == "history-missing":
        return found
    names = _variables(assessed, passages, is_minor=found.code.startswith("history"))
    places = [passage.place_at(node.start) for passage in passages for node in passage.nodes if _changed(node) in names]
    return replace(found, place=next(filter(loop.holds, reversed(places)), found.place))


def lacks_its_record(found: Finding, assessed: Assessment, passages: Sequence[Passage]) -> bool:
    """Whether a history is wrong because nothing is stored in it. That takes new statements, which no edit writes."""
    names = _variables(assessed, passages, is_minor=True)
    if found.code != "history-unfilled" or not names:
        return False
    assert assessed.evidence
    block = assessed.evidence.block
    changes = [
        node
        for passage in passages
        for node in passage.nodes
        if _changed(node) in names
        if not (passage.holds(block.place) and (passage.place_at(node.start).line or 0) > block.last_line)
    ]
    values = (part for node in changes if node.form == "assign" for part in node[1].walk())
    is_made = any(part.form == "list" or part.called in MAKERS for part in values)
    return not (is_made and len(changes) > 1)


def _changed(node: Node) -> str:
    """The variable or the attribute that a node sets, or adds an entry to."""
    if node.form == "assign":
        target = node[0]
    elif node.called == "append" and node[0].form == "attribute":
        target = node[0][0]
    else:
        return ""
    while target.form == "index":
        target = target[0]
    return target.label


def _variables(assessed: Assessment, passages: Sequence[Passage], is_minor: bool) -> set[str]:
    """Those that hold the failing main outputs, or else the failing minor ones."""
    assert assessed.evidence
    assert assessed.evidence.trial
    outputs = zip(assessed.evidence.trial.picks, assessed.function.parts, assessed.statuses, strict=False)
    picks = [pick for pick, part, status in outputs if pick and part.minor == is_minor and status == "fail"]
    names = {str(spot[-1]) for pick in picks if not pick.is_returned for spot in pick.spots}
    block = assessed.evidence.block
    for passage in (each for each in passages if each.holds(block.place)):  # a loop's function returns after it
        for node in passage.by_form["return"]:
            values = node[0].children if node.children and node[0].form == "tuple" else ()
            positions = (pick.spots[0][1] for pick in picks if pick.is_returned and pick.spots[0][1:])
            names |= {values[int(k)].label for k in positions if int(k) < len(values) and values[int(k)].form == "name"}
    return names

"""Rules that move, add or remove whole statements."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from pyport.locating.edits.rule import STATEMENTS, Proposal, Scope, becomes, rule
from pyport.locating.syntax.passage import Splice
from pyport.locating.syntax.tree import Node, Phrase

LOOPS = ("for", "while")
MAKERS = ("zeros", "ones", "empty", "full", "array", "list", "ndarray")


def _line_start(node: Node) -> int:
    return node.source.rfind("\n", 0, node.start) + 1


def _line_end(node: Node) -> int:
    end = node.source.find("\n", node.end)
    return len(node.source) if end < 0 else end


def _margin(node: Node) -> str:
    return node.source[_line_start(node) : node.start]


def stands_alone(node: Node) -> bool:
    """Whether this is a statement with lines of its own."""
    after = node.source[node.end : _line_end(node)].strip(" \t\r;,")
    is_clause = node.source.startswith("elif", node.start) and node.form == "if"
    return node is node.statement and not is_clause and not _margin(node).strip() and after[:1] in ("", "#", "%")


def beside(anchor: Node, lines: Sequence[str], after: bool = False) -> Splice:
    """New lines before or after a statement, indented as it is."""
    text = "\n".join(_margin(anchor) + line for line in lines)
    at = _line_end(anchor) if after else _line_start(anchor)
    return Splice(at, at, "\n" + text if after else text + "\n")


def _lines(first: Node, last: Node) -> list[str]:
    return [line.removeprefix(_margin(first)) for line in first.source[first.start : _line_end(last)].split("\n")]


def _removed(first: Node, last: Node, scope: Scope) -> Splice:
    if scope.python and first.parent and (first, last) == (first.parent[0], first.parent[-1]):
        return Splice(first.start, last.end, "pass")
    start = _line_start(first)
    return Splice(max(start - 1, 0), _line_end(last) + (not start), "")


def _move(run: Sequence[Node], anchor: Node, after: bool, scope: Scope, doubt: int = 0) -> Iterator[Proposal]:
    if all(map(stands_alone, (run[0], run[-1], anchor))) and anchor.form != "function":
        splices = [beside(anchor, _lines(run[0], run[-1]), after), _removed(run[0], run[-1], scope)]
        yield Proposal(splices, str(run[0].start), doubt, run[0])


def siblings(node: Node) -> tuple[Sequence[Node], Sequence[Node]]:
    """The statements of its block before it, and after it."""
    block = node.parent.children if node.parent and node is node.statement else [node]
    position = block.index(node)
    return block[:position], block[position + 1 :]


def _inner_blocks(node: Node) -> list[Node]:
    return [inner for inner in node.walk() if inner.form == "block" and inner.children and node.form != "function"]


@lru_cache(maxsize=256)
def written(node: Node) -> set[str]:
    """The variables that a statement changes."""
    targets = [inner[0] for inner in node.walk() if inner.form == "assign"]
    appended = [inner[0] for inner in node.walk() if inner.called in ("append", "extend")]
    return {each.root_name for target in targets + appended for each in (target, *target.children[:1], *items(target))}


@lru_cache(maxsize=256)
def _used(node: Node) -> set[str]:
    """The names in a statement, and any `break` or `continue`."""
    return {inner.label for inner in node.walk() if inner.form in ("name", "jump")}


def items(node: Node) -> Sequence[Node]:
    return node.children if node.form == "tuple" else ()


@rule(*STATEMENTS)
def indented(node: Node, scope: Scope) -> Iterator[Proposal]:
    """The last statements of a block leave it, or those after a block join it."""
    before, after = siblings(node)
    for doubt, outer in enumerate(outer for outer in node.ancestors() if outer is outer.statement and outer.parent):
        yield from _move([node], outer, True, scope, doubt + 2 * bool(after))
        if after:
            yield from _move([node, *after], outer, True, scope, doubt + 1)
    for block in _inner_blocks(before[-1]) if before else ():
        for count in range(min(len(after), 3) + 1):
            doubt = bool(count) + (block.end < before[-1].end and scope.python)
            yield from _move([node, *after[:count]], block[-1], True, scope, doubt)


@rule("assign")
def moved_into_loop(node: Node, scope: Scope) -> Iterator[Proposal]:
    """What is set once, and is added to in a loop."""
    for block in _blocks_of_later_loops(node):
        if written(node) & written(block):
            yield from _move([node], block[0], False, scope)
            yield Proposal([beside(block[0], _lines(node, node))], doubt=1, blamed=_first_change(block, node))
            for inner in block.children:  # or it starts afresh once it has been used
                if stands_alone(inner) and node[0].root_name in inner.names() | written(inner):
                    yield Proposal([beside(inner, _lines(node, node), after=True)], doubt=2, blamed=inner)


@rule("assign")
def recomputed_in_loop(node: Node, scope: Scope) -> Iterator[Proposal]:
    """What is worked out once, from a variable that a loop goes on to change."""
    for block in _blocks_of_later_loops(node):
        if (node[1].names() - written(node)) & written(block):
            following = siblings(node)[1]
            run = [node, *following[: next(k for k, each in enumerate(following) if each.end >= block.end)]]
            for count in range(1, min(len(run), 3) + 1):
                yield from _move(run[:count], block[0], False, scope, count > 1)
            yield Proposal([beside(block[-1], _lines(node, node), after=True)], doubt=2)


def _blocks_of_later_loops(node: Node) -> list[Node]:
    later = [each for each in siblings(node)[1] if each.form in LOOPS]
    return [block for loop in later for block in _inner_blocks(loop) if stands_alone(block[0])]


def _first_change(block: Node, setting: Node) -> Node | None:
    return next((each for each in block.walk() if each.form == "assign" and written(each) & written(setting)), None)


@rule("assign")
def moved_out_of_loop(node: Node, scope: Scope) -> Iterator[Proposal]:
    for doubt, outer in enumerate(outer for outer in node.ancestors() if outer.form in (*LOOPS, "if")):
        varies = node.label != "=" or outer.form == "if" or bool(node[1].names() & written(outer))
        yield from _move([node], outer, False, scope, doubt + 2 * varies)


@rule(*STATEMENTS)
def reordered(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A statement passes others, as far as one that shares a variable with it."""

    def matters(other: Node) -> bool:
        jumps = (_used(node) | _used(other)) & {"break", "continue"}
        return bool(written(node) & _used(other) or written(other) & _used(node) or jumps)

    before, after = siblings(node)
    for others, is_after in ((after, True), (before[::-1], False)):
        for doubt, other in enumerate(filter(matters, others)):
            # What first sets a variable cannot come after its use.
            earlier, later = (node, other) if is_after else (other, node)
            first = any(scope.variables[name].statement is earlier for name in _used(later) & scope.variables.keys())
            if doubt < 4 and other.form != "return":
                for moved in _move([node], other, is_after, scope, doubt + 3 * first + (not is_after)):
                    # The fault begins at whichever of the two comes first.
                    yield moved if is_after else moved._replace(blamed=other, quoted=other)
    if after and written(node) & _used(after[0]):  # a value is worked out, and stored by the next statement
        for doubt, other in enumerate([each for each in after[1:] if written(each) & _used(node)][:2]):
            yield from _move([node, after[0]], other, True, scope, doubt + 1)


@rule("assign", "expression", "jump", "if")
def removed(node: Node, scope: Scope) -> Iterator[Proposal]:
    """It is likelier to be one too many if another adds to the same list, or if it throws an argument away."""
    if stands_alone(node):
        appends = [each[0].text for each in scope.passage.by_form["call"] if each.called == "append"]
        is_double = node.form == "expression" and node[0].called == "append" and appends.count(node[0][0].text) > 1
        yield Proposal([_removed(node, node, scope)], node.text, 3 * (not (is_double or replaces_a_parameter(node))))


def replaces_a_parameter(node: Node) -> bool:
    """`theta = np.zeros(2)`, where theta was given."""
    function = node.parent and node.parent.parent
    if node.form != "assign" or node.label != "=" or node[0].form != "name" or function is None:
        return False
    is_made = node[1].form == "list" or node[1].called in MAKERS
    return function.form == "function" and is_made and node[0].label in function[0].names() - node[1].names()


@rule("assign", "expression")
def repeated(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A statement is run again: at the end of a later block, after its own loop, or once its values have changed."""
    loops = [outer for outer in node.ancestors() if outer.form in LOOPS]
    blocks = [block for later in siblings(node)[1] for block in _inner_blocks(later)]
    for anchor in [*loops, *(block[-1] for block in blocks if written(node) & (block.parent or block).names())]:
        if stands_alone(anchor) and stands_alone(node):
            yield Proposal([beside(anchor, _lines(node, node), after=True)], blamed=_last_within(anchor))
    for anchor in siblings(node)[1][:3]:
        if stands_alone(anchor) and stands_alone(node) and written(anchor) & node.names():
            yield Proposal([beside(anchor, _lines(node, node), after=True)], doubt=1, blamed=anchor)


def _last_within(node: Node) -> Node:
    return _last_within(node[-1][-1]) if node.children and node[-1].form == "block" and node[-1].children else node


@rule("if", "jump")
def other_jump(node: Node, scope: Scope) -> Iterator[Proposal]:
    if node.form == "jump":
        yield becomes(node, Phrase("break" if node.label == "continue" else "continue"))
        return
    if scope.python and node.text.startswith("elif"):
        yield Proposal([Splice(node.start, node.start + 2, "")])
    elif scope.python and [each.form for each in siblings(node)[0][-1:]] == ["if"]:
        yield Proposal([Splice(node.start, node.start, "el")])
    if any(outer.form in LOOPS for outer in node.ancestors()) and node[1].children and stands_alone(node[1][-1]):
        for word in ("break", "continue"):
            yield Proposal([beside(node[1][-1], [word], after=True)], word, scope.original.doubt(word), node[1][-1])


@rule("assign")
def accumulated(node: Node, scope: Scope) -> Iterator[Proposal]:
    """`s = x` becomes `s = s + x`, where s can have had a value."""
    is_first = scope.variables.get(node[0].label) is node[0]
    in_loop = any(outer.form in LOOPS for outer in node.ancestors())
    if node.label == "=" and node[0].form != "tuple" and (in_loop or not is_first):
        at = node.source.index("=", node[0].outer_end)
        doubt = 3 * (node[0].root_name in node[1].names() or is_first)
        for more, sign in enumerate("+-*"):
            if scope.python and node[0].form == "name":  # += would keep the type and the shape that it started with
                yield becomes(node[1], scope.write(f"A {sign} B", node[0], node[1]), sign, doubt + more)
            else:
                yield Proposal([Splice(at, at, sign)], sign, doubt + more)


@rule("assign")
def stored_by_pass(node: Node, scope: Scope) -> Iterator[Proposal]:
    """In a loop, `x = v` becomes `x[i] = v`, where x was made before."""
    name = node[0].label
    if node[0].form == "name" and node.label == "=" and scope.variables.get(name) is not node[0]:
        for loop in (outer for outer in node.ancestors() if outer.form == "for" and outer[0].form == "name"):
            yield becomes(node[0], scope.write("A[B]" if scope.python else "A(B)", node[0], loop[0]))
        if scope.python:
            entry = node[1][0] if node[1].form == "list" and len(node[1].children) == 1 else node[1]
            yield becomes(node, scope.write("A.append(B)", node[0], entry), doubt=1)


@rule("expression")
def result_kept(node: Node, scope: Scope) -> Iterator[Proposal]:
    """`np.append(x, 1)` becomes `x = np.append(x, 1)`."""
    for name in sorted(node.names() & scope.variables.keys()):
        yield Proposal([Splice(node.start, node.start, f"{name} = ")])


@rule("assign")
def diagonal_filled(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A table of all pairs takes in each thing paired with itself, which the original's loops leave out."""
    shape = scope.shape(node[0]) or ()
    if node[0].form == "name" and len(shape) == 2 and shape[0] == shape[1] and stands_alone(node):
        for value in ("0", "1", "np.inf"):
            line = scope.write(f"np.fill_diagonal(A, {value})", node[0])
            yield Proposal([beside(node, [line.text], after=True)], value)

"""Rules for arrays that share their memory, and for values that are replaced too soon."""

from collections.abc import Iterator

from pyport.locating.edits.rule import Proposal, Scope, becomes, rule
from pyport.locating.edits.statements import LOOPS, beside, items, siblings, stands_alone, written
from pyport.locating.syntax import templates
from pyport.locating.syntax.passage import Splice
from pyport.locating.syntax.tree import Node, Phrase


@rule("assign", "call")
def copied(node: Node, scope: Scope) -> Iterator[Proposal]:
    """What is assigned, stored or passed on becomes an array of its own."""
    if node.form == "assign":
        values, doubt = items(node[1]) or [node[1]], 0
    else:
        values, doubt = node.children[1:], 0 if node.called == "append" else 2 + 3 * templates.is_library_call(node)
    shared = [each for each in values if scope.may_be_array(each) and (each.root_name or each.called in _VIEWS)]
    for group in [shared] * (len(shared) > 1) + [[each] for each in shared]:
        for more, template in enumerate(("A.copy()", "np.array(A, dtype=float)")):
            splices = [templates.put(each, scope.write(template, each)) for each in group]
            yield Proposal(splices, template, doubt + 2 * more)


@rule("assign")
def not_in_place(node: Node, scope: Scope) -> Iterator[Proposal]:
    """`x -= y` becomes `x = x - y`."""
    if node.label != "=" and node[0].form != "index":
        value = scope.write(f"A {node.label[:-1]} B", node[0], node[1])
        yield Proposal([Splice(node[0].end, node.end, f" = {value.text}")])


@rule("assign")
def added_one_by_one(node: Node, scope: Scope) -> Iterator[Proposal]:
    if node.label == "+=" and node[0].form == "index" and len(node[0].children) == 2:
        yield becomes(node, scope.write("np.add.at(A, B, C)", node[0][0], node[0][1], node[1]))


@rule("assign")
def argument_copied(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A function that writes into its argument gets a copy to write into."""
    function = next((outer for outer in node.ancestors() if outer.form == "function"), None)
    name = node[0].root_name
    if function and name in function[0].names() and (node[0].form == "index" or node.label != "="):
        copy = scope.write("np.array(A, dtype=float)", Phrase(name))
        yield Proposal([beside(function[-1][0], [f"{name} = {copy.text}"])], name)


@rule("assign")
def old_values_read(node: Node, scope: Scope) -> Iterator[Proposal]:
    """A loop or a run of statements that reads what it has just written reads a copy, made before it."""
    name = node[0].root_name
    loop = next((outer for outer in node.ancestors() if outer.form in LOOPS), None)
    if not name or loop is None:
        return
    copy = f"{name}_old = " + (scope.write("np.copy(A)", Phrase(name)).text if scope.python else f"{name};")
    later = siblings(node)[1]
    for first, readers in [(loop, [loop])] * (node[0].form == "index") + [(node, later[:count]) for count in (1, 2, 3)]:
        uses = [each for reader in readers for each in reader.walk() if each.form == "name" and each.label == name]
        reads = [each for each in uses if scope.is_value(each)]
        if reads and stands_alone(first) and (first is loop or written(readers[-1])):
            splices = [beside(first, [copy]), *(templates.put(each, Phrase(f"{name}_old")) for each in reads)]
            yield Proposal(splices, doubt=len(readers) - 1)


_VIEWS = {"asarray", "ravel", "reshape", "squeeze", "transpose", "view", "diag", "diagonal", "atleast_2d", "flip"}

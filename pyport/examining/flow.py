"""Follow values through the lines of the original that ran, to see which of them are positions or labels."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from pyport.bridge import mfile
from pyport.locating.syntax import octave
from pyport.locating.syntax.tree import Node
from pyport.result import Place

# The outputs in which each of Octave's functions gives positions.
_GIVES_POSITIONS = {
    **dict.fromkeys(("max", "min", "sort", "sortrows", "cummax", "cummin", "ismember", "setdiff", "histc"), (1,)),
    **dict.fromkeys(("unique", "intersect", "union"), (1, 2)),
    **dict.fromkeys(("strfind", "lookup", "sub2ind"), (0,)),
    "find": (0, 1),
    "ind2sub": (0, 1, 2),
}
_TAKES_POSITIONS = {"accumarray": (0,), "sparse": (0, 1), "sub2ind": (1, 2, 3), "ind2sub": (1,)}
_REARRANGE = {"reshape", "sort", "unique", "flip", "fliplr", "flipud", "double", "transpose", "squeeze", "repmat"}
_BLANK = {"zeros", "ones", "NaN", "nan", "Inf", "inf"}


@dataclass
class Flow:
    """Of one function, by position."""

    index_arguments: set[int] = field(default_factory=set)
    counts: set[int] = field(default_factory=set)  # those index arguments that are used as plain numbers too
    index_outputs: set[int] = field(default_factory=set)
    gets_ones: set[int] = field(default_factory=set)
    handle_outputs: dict[int, int] = field(default_factory=dict)
    constants: set[float] = field(default_factory=set)


class Flows:
    """The flows of the functions in some sources, each worked out when it is first needed."""

    def __init__(self, sources: Mapping[str, str], never_ran: Collection[Place]) -> None:
        self.sources, self.never_ran = sources, never_ran
        self._known: dict[tuple[str, str], Flow] = {}

    def of(self, name: str, caller_file: str = "") -> Flow:
        """A function in the caller's own file comes first. Octave's own have an empty flow."""
        for file in (caller_file, name):
            source = self.sources.get(file, "")
            for k, block in enumerate(mfile.functions(source) if name in source or file == name else ()):
                signature = mfile.signature_of(block)
                if (signature.name if k else file) == name:
                    if (file, name) not in self._known:
                        self._known[file, name] = Flow()  # what a recursive call sees
                        self._known[file, name] = _Reader(self, file, signature).flow()
                    return self._known[file, name]
        return Flow()


class _Reader:
    def __init__(self, flows: Flows, file: str, signature: mfile.Signature) -> None:
        self.flows, self.file, self.signature = flows, file, signature
        text = "\n".join(flows.sources[file].split("\n")[signature.line - 1 : signature.last_line])
        tree = octave.parse(text)
        idle = {(place.line or 0) - signature.line for place in flows.never_ran if place.file == f"{file}.m"}
        self.nodes = [
            node
            for node in (tree.walk() if tree else ())
            if not idle or text.count("\n", 0, node.statement.start) not in idle
        ]
        self.assignments = [node for node in self.nodes if node.form in ("assign", "for") and len(node.children) > 1]

    def flow(self) -> Flow:
        found = Flow()
        for k, name in enumerate(self.signature.parameters):
            uses = list(self._uses(name, set()))
            if any(map(self._is_index_use, uses)):
                found.index_arguments.add(k)
                if not all(self._is_index_use(use, only=True) or _is_bound_check(use) for use in uses):
                    found.counts.add(k)
            if any(map(_follows_ones, uses)):
                found.gets_ones.add(k)
            for node in self.assignments:
                if node[0].form == "list" and node[1].form in ("index", "call") and name in _callee(node[1]):
                    found.handle_outputs[k] = len(_targets(node))
        found.index_outputs = {k for k, name in enumerate(self.signature.outputs) if self._holds_positions(name, set())}
        found.constants = {node[1].number for node in self.assignments if node[0].form == "name" and node[1].number}
        return found

    def _uses(self, name: str, met: set[str]) -> Iterator[Node]:
        """Each expression in which the variable's values stand as they are, also under other names."""
        met.add(name)
        for node in self.nodes:
            if node.form == "name" and node.label == name and not node.is_target:
                while node.parent and _passes_on(node.parent) is node:
                    node = node.parent
                if node.parent and node.is_child(1, "assign", "for") and node.parent[0].form == "name":
                    yield from () if node.parent[0].label in met else self._uses(node.parent[0].label, met)
                elif not node.is_target:
                    yield node

    def _is_index_use(self, node: Node, only: bool = False) -> bool:
        parent = node.parent
        if parent is None:
            return False
        at = list(parent.children).index(node)
        if parent.form == "index":
            return at > 0 and parent[0].label not in self._handles()
        if parent.form == "binary" and (parent.label in ("==", "~=", "!=") or _is_tested_difference(parent)):
            return self._is_label(parent[1 - at])
        if parent.form == "binary":  # a neighbour, as in v(k + 1)
            return parent.label in "+-" and at == 0 and parent[1].number is not None and self._is_index_use(parent)
        if parent.form == "slice":  # v(k:end) begins at a position, but v(1:n) ends after a count
            begins_freely = parent[0].names() & set(self.signature.parameters)
            return (at == 0 or bool(begins_freely)) and self._is_index_use(parent)
        if parent.form == "call" and parent.called == "bsxfun":
            return parent[1].label == "eq" and any(map(self._is_label, parent.children[2:]))
        if parent.form == "call":
            flow = self.flows.of(parent.called, self.file)
            positions = flow.index_arguments - flow.counts if only else flow.index_arguments
            return at - 1 in {*positions, *_TAKES_POSITIONS.get(parent.called, ())}
        return False

    def _handles(self) -> set[str]:
        return {node[0].label for node in self.assignments if node[1].form == "function"}

    def _is_label(self, node: Node) -> bool:
        """Whether it takes the values 1, 2, 3 and so on."""
        while inner := _passes_on(node):
            node = inner
        listed = any(each[0].label == node.label != "" and _runs_from_one(each[1]) for each in self.assignments)
        return _runs_from_one(node) or (node.form == "name" and listed)

    def _holds_positions(self, name: str, met: set[str]) -> bool:
        if name in met or self._looks_up(name):
            return True
        given = [
            (node, k)
            for node in self.assignments
            for k, target in enumerate(_targets(node))
            if target.root_name == name and not _is_blank(node[1])
        ]
        return bool(given) and all(
            node.label in ("=", "") and self._gives_positions(node[1], k, met | {name}) for node, k in given
        )

    def _looks_up(self, name: str) -> bool:
        """Whether it picks from an array that is searched. One that only fills a record counts the passes."""
        picks = [n for n in self.nodes if n.form == "index" and any(each.label == name for each in n.children[1:])]
        filled = {node.root_name for node in self.nodes if node.form == "index" and node.is_target}
        filled -= set(self.signature.parameters) - set(self.signature.outputs)
        is_given = name in self.signature.parameters
        return not is_given and any(node.root_name not in filled | self._handles() for node in picks)

    def _gives_positions(self, node: Node, output: int, met: set[str]) -> bool:
        if node.form == "call":
            known = {*_GIVES_POSITIONS.get(node.called, ()), *self.flows.of(node.called, self.file).index_outputs}
            if output in known or output:
                return output in known
        if inner := _passes_on(node):
            return self._gives_positions(inner, 0, met)
        if node.form in ("list", "tuple"):
            return bool(node.children) and all(self._gives_positions(each, 0, met) for each in node.children)
        if node.form == "binary":  # as in find(diff(v) > 0) + 1
            is_moved = node.label in ("+", "-") and node[0].form == "call" and node[1].number is not None
            return is_moved and self._gives_positions(node[0], 0, met)
        return node.form == "name" and self._holds_positions(node.label, met)


def _passes_on(node: Node) -> Node | None:
    """The part of an expression whose values it gives unchanged: the v of v', v(k) or sort(v)."""
    if node.form == "index" or (node.form == "postfix" and "'" in node.label):
        return node[0]
    return node[1] if node.called in _REARRANGE and len(node.children) > 1 else None


def _targets(assignment: Node) -> list[Node]:
    left = assignment[0]
    return [each for row in left.children for each in row.children] if left.form == "list" else [left]


def _callee(call: Node) -> set[str]:
    return {call[1].label} if call.called == "feval" and len(call.children) > 1 else {call[0].label}


def _runs_from_one(node: Node) -> bool:
    if node.form == "list" and len(node.children) == 1 == len(node[0].children):
        node = node[0][0]
    return node.form == "slice" and node[0].number == 1


def _is_blank(node: Node) -> bool:
    is_empty = node.form == "list" and not node.children
    return is_empty or node.number is not None or (node.called or node.label) in _BLANK


def _is_tested_difference(node: Node) -> bool:
    """~(a - b) and a - b == 0 both ask whether a == b."""
    around = node.parent
    if node.label != "-" or around is None:
        return False
    if around.label in ("==", "~=", "!="):
        return any(each.number == 0 for each in around.children)
    return around.label in ("~", "!")


def _is_bound_check(node: Node) -> bool:
    return node.parent is not None and node.parent.label in ("<", "<=", ">", ">=")


def _follows_ones(node: Node) -> bool:
    """As the X of [ones(m, 1), X]."""
    return node.parent is not None and node.parent.form == "tuple" and node.parent[0].called == "ones"

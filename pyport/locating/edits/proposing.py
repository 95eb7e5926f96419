"""Every edit that the table has for some passages, likeliest first, and always in the same order."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count, pairwise

from pyport.locating.edits.kinds import KINDS, Kind
from pyport.locating.edits.original import Original
from pyport.locating.edits.rule import Proposal, Rule, Scope
from pyport.locating.syntax.passage import Passage, Splice
from pyport.locating.syntax.tree import Node
from pyport.result import Place

DEAREST = 14
_LONGEST_QUOTE = 60
_MOST_NODES = 3000  # in a longer program, only the lines that are suspected most are edited


@dataclass(frozen=True, eq=False)
class Edit:
    """One kind of change, in one place or in several."""

    kind: Kind
    cost: int
    places: tuple[Place, ...]  # in the order of the text
    node: Node  # at which it was proposed, in the first place
    written: str  # its passage, as the author has it
    line_doubt: int  # the share of its cost that is due to its line
    splices: tuple[tuple[int, Splice], ...]  # each with the number of its passage
    parts: tuple["Edit", ...] = ()  # one for each place, if there are several

    @property
    def quoted(self) -> str:
        """Enough of the author's code to be recognised: x[1:n] for 1:n, and np.sum(x) for np.sum."""
        node, parent = self.node, self.node.parent
        if parent and (node.is_child(0, "call") or (parent.form == "index" and self.kind.is_on_indices)):
            node = parent
        text = node.text.partition("\n")[0] if node.form in ("for", "while", "if") else " ".join(node.text.split())
        if " ".join(text.split()) not in " ".join(self.written.split()):  # it would give an earlier edit away
            return ""
        return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."

    @property
    def growth(self) -> int:
        return sum(len(text) - (end - start) for _, (start, end, text) in self.splices)


@dataclass(frozen=True, eq=False)
class Draft:
    """A translation with some edits made."""

    passages: tuple[Passage, ...]
    edits: tuple[Edit, ...] = ()
    base: "Draft | None" = None  # before the last edit

    @property
    def changed(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.written]

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(passage.text for passage in self.passages)

    def with_edit(self, edit: Edit) -> "Draft":
        passages = list(self.passages)
        for number in {number for number, _ in edit.splices}:
            passages[number] = passages[number].spliced(splice for at, splice in edit.splices if at == number)
        return Draft(tuple(passages), (*self.edits, edit), self)


@dataclass(frozen=True)
class Clues:
    """What makes one edit likelier than another."""

    originals: Sequence[str]  # the .m files
    numpy: str = "np."
    helpers: Sequence[str] = ()
    doubt: Callable[[Place], int | None] = lambda place: 0  # added to each edit of a line; None leaves the line alone
    sound: Collection[Place] = ()  # lines whose values the original has too
    codes: Collection[str] = ()  # if any are given, only these kinds are tried


def propose(draft: Draft, clues: Clues, dearest: int = DEAREST) -> Iterator[Edit]:
    """A rule is applied only once its turn has come, so a search that ends early pays for little."""
    original = Original(clues.originals, draft.passages)
    sites: dict[str, list[_Site]] = defaultdict(list)
    for site in _sites(draft, clues, original):
        sites[site.node.form].append(site)
    rules = [
        (kind, rule)
        for kind in KINDS
        for rule in kind.rules
        if rule.language in (None, draft.passages[0].language) and (kind.code in clues.codes or not clues.codes)
    ]
    waiting: list[tuple[int, int, Edit]] = []
    order, made, text = count(), set(), "".join(passage.text for passage in draft.passages)
    for level in range(dearest + 1):
        for kind, rule in rules:
            applies = rule.cost == level and any(sign in text for sign in rule.signs)
            for edit in _edits(kind, rule, sites, clues) if applies else ():
                again = any(earlier.kind is kind for earlier in draft.edits)  # a slip is often repeated
                heapq.heappush(waiting, (edit.cost - 3 * again, next(order), edit))
        while waiting and waiting[0][0] <= level:
            edit = heapq.heappop(waiting)[2]
            if edit.splices not in made:
                made.add(edit.splices)
                yield edit


def sources_of(edit: Edit, draft: Draft) -> set[Place]:
    """The earlier lines that set the variables of an edit's line, where they could have the same sort of slip."""
    passage, statement = draft.passages[edit.splices[0][0]], edit.node.statement
    names = {name for part in statement.children if part.form != "block" for name in part.names()}
    is_in_a_formula = edit.kind.guide == "terms-and-factors" and edit.kind.code != "missing-call"
    return {
        passage.place_at(node.start)
        for node in (*passage.by_form["assign"], *passage.by_form["for"])
        if node.start < statement.start and not names.isdisjoint({node[0].root_name, *_unpacked(node[0])})
        if edit.kind.code != "shared-array" and (node[1].form == "binary" or not is_in_a_formula)
    }


def _unpacked(target: Node) -> set[str]:
    return target.names() if target.form in ("tuple", "list") else set()


@dataclass(frozen=True)
class _Site:
    node: Node
    scope: Scope
    passage: int
    doubt: int


def _sites(draft: Draft, clues: Clues, original: Original) -> list[_Site]:
    sites = []
    doubts: dict[Node, int | None] = {}
    for number, passage in enumerate(draft.passages):
        scope = Scope(passage, original, clues.numpy, clues.helpers)
        for node in passage.nodes:
            if node.statement not in doubts:
                doubts[node.statement] = clues.doubt(passage.place_at(node.statement.start))
            if (doubt := doubts[node.statement]) is not None:
                sites.append(_Site(node, scope, number, doubt))
    return sites if len(sites) <= _MOST_NODES else sorted(sites, key=lambda site: site.doubt)[:_MOST_NODES]


def _edits(kind: Kind, rule: Rule, sites: dict[str, list[_Site]], clues: Clues) -> Iterator[Edit]:
    alike: dict[str, list[Edit]] = defaultdict(list)
    for form in rule.forms:
        for site in sites[form]:
            for proposal in rule.propose(site.node, site.scope):
                if any(site.node.source[start:end] != text for start, end, text in proposal.splices):
                    alike[proposal.manner].append(edit := _edit(kind, rule, site, proposal))
                    yield edit
    for edits in alike.values():
        yield from _together(edits)


def _edit(kind: Kind, rule: Rule, site: _Site, proposal: Proposal) -> Edit:
    passage = site.scope.passage
    place = passage.place_at((proposal.blamed or site.node).start)
    cost, splices = rule.cost + proposal.doubt + site.doubt, tuple((site.passage, each) for each in proposal.splices)
    return Edit(
        kind, cost, (place,), proposal.quoted or site.node, (passage.written or passage).text, site.doubt, splices
    )


def _together(edits: list[Edit]) -> Iterator[Edit]:
    """The same edit wherever the code is the same, all along one line, everywhere, and in any two of a few places."""
    if len(edits) < 2:
        return
    groups: dict[object, list[Edit]] = defaultdict(list)
    for edit in edits:
        for key in (edit.node.text, (edit.node.text, edit.places), edit.places):
            groups[key].append(edit)
    joint = [(group, 1 if isinstance(key, str) or len(group) == 2 else 2) for key, group in groups.items()]
    if len(edits) <= 8:
        joint += [(edits, 2), *((list(pair), 4) for pair in combinations(edits, 2))]
    else:
        on_one_line = (group for key, group in groups.items() if key == group[0].places and len(group) <= 6)
        joint += [(list(pair), 4) for group in on_one_line for pair in combinations(group, 2)]
    for group, more in joint:
        if len(group) > 1 and (whole := joined(group, more)):
            yield whole


def joined(edits: Sequence[Edit], more: int = 0) -> Edit | None:
    """None if they overlap."""
    edits = sorted(edits, key=lambda edit: edit.splices[0])
    splices = sorted(splice for edit in edits for splice in edit.splices)
    if any(a == b and (first.end > second.start or first == second) for (a, first), (b, second) in pairwise(splices)):
        return None
    places = tuple(dict.fromkeys(place for edit in edits for place in edit.places))
    costs = [edit.cost for edit in edits]
    cost = (min(costs) + max(costs)) // 2 + more
    return replace(edits[0], cost=cost, places=places, splices=tuple(splices), parts=tuple(edits))

"""Every edit that the table has for some passages, likeliest first, and always in the same order."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, count, pairwise
from typing import NamedTuple

from pyport.locating.edits.kinds import KINDS, Kind
from pyport.locating.edits.original import Original
from pyport.locating.edits.rule import Proposal, Rule, Scope
from pyport.locating.syntax.passage import Passage, Splice
from pyport.locating.syntax.tree import Node
from pyport.result import Place

DEAREST = 14
_DEAREST_USUAL = 3
_LONGEST_QUOTE = 60
_FOR_A_PAIR = 4  # added to the cost of one edit in two places that have nothing else in common
_FOR_A_REPEAT = -2  # a slip is often repeated
_MOST_NODES = 3000  # in a longer program, only the lines that are suspected most are edited


@dataclass(frozen=True, eq=False)
class Edit:
    """One kind of change, in one place or in several."""

    kind: Kind
    cost: int
    places: tuple[Place, ...]  # in the order of the text
    node: Node  # at which it was proposed, in the first place
    written: str  # its passage, as the author has it
    own_cost: int  # without the share that is due to its line
    splices: tuple[tuple[int, Splice], ...]  # each with the number of its passage
    parts: tuple["Edit", ...] = ()  # one for each place, if there are several

    @property
    def quoted(self) -> str:
        """Enough of the author's code to be recognised: x[1:n] for 1:n, and np.sum(x) for np.sum."""
        node, parent = self.node, self.node.parent
        is_position = self.kind.is_on_indices or node.form == "number"
        if parent and (node.is_child(0, "call") or (parent.form == "index" and is_position)):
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

    @property
    def lines(self) -> set[Place]:
        return {place for edit in self.edits for place in edit.places}

    @property
    def first_line(self) -> Place:
        return min((edit.places[0] for edit in self.edits), key=lambda place: (place.cell or 0, place.line or 0))

    @property
    def own_cost(self) -> int:
        return sum(edit.own_cost for edit in self.edits)

    @property
    def is_usual(self) -> bool:
        """Whether it undoes a slip that translators often make."""
        return self.own_cost <= _DEAREST_USUAL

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
    codes: Collection[str] = ()  # if any are given, only these kinds are tried
    bias: Mapping[str, int] = field(default_factory=dict)  # by code: so much later is each edit of that kind tried
    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # of the author's expressions; see Trail.shapes


def propose(draft: Draft, clues: Clues, dearest: int = DEAREST) -> Iterator[Edit]:
    """A rule is applied, and an edit is put together, only once its turn has come."""
    made = set()
    for kind, cost, group in _groups(draft, clues, dearest):
        parts = [_edit(kind, each) for each in group]
        edit = parts[0] if len(parts) == 1 else joined(parts, cost - _middle([part.cost for part in parts]))
        if edit and edit.splices not in made and _changes(edit, draft):
            made.add(edit.splices)
            yield edit


def _changes(edit: Edit, draft: Draft) -> bool:
    return any(draft.passages[number].text[start:end] != text for number, (start, end, text) in edit.splices)


def _groups(draft: Draft, clues: Clues, dearest: int) -> Iterator[tuple[Kind, int, Sequence["_Offer"]]]:
    """The offers that make up each edit, after its kind and its cost."""
    sites, text = _sites(draft, clues), "".join(draft.texts)
    rules = [
        (kind, rule)
        for kind in KINDS
        for rule in kind.rules
        if rule.language in (None, draft.passages[0].language) and (kind.code in clues.codes or not clues.codes)
    ]
    offers: dict[Rule, list[_Offer]] = {}
    waiting: list[tuple[int, int, tuple[Kind, int, Sequence[_Offer]]]] = []
    repeats = () if clues.codes else draft.edits  # among known remedies, a second edit is for another mistake
    order, bias = count(), {**clues.bias, **{edit.kind.code: _FOR_A_REPEAT for edit in repeats}}
    for level in range(dearest + 1):
        for kind, rule in rules:
            since = level - max(rule.cost + bias.get(kind.code, 0), 0)
            if since == 0 and any(sign in text for sign in rule.signs):
                offers[rule] = list(_offers(rule, sites))
                groups: Iterator[tuple[int, Sequence[_Offer]]] = ((each.cost, [each]) for each in offers[rule])
            elif rule in offers and since in (1, _FOR_A_PAIR):
                groups = (_together if since == 1 else _pairs)(offers[rule])
            else:
                continue
            for cost, group in groups:
                heapq.heappush(waiting, (cost + bias.get(kind.code, 0), next(order), (kind, cost, group)))
            while waiting and waiting[0][0] <= level:
                yield heapq.heappop(waiting)[2]
        while waiting and waiting[0][0] <= level:
            yield heapq.heappop(waiting)[2]


class _Site(NamedTuple):
    node: Node
    scope: Scope
    passage: int
    doubt: int


class _Offer(NamedTuple):
    """What one rule proposes at one site."""

    cost: int
    site: _Site
    proposal: Proposal

    @property
    def place(self) -> Place:
        return self.site.scope.passage.place_at((self.proposal.blamed or self.site.node).start)


def _sites(draft: Draft, clues: Clues) -> Mapping[str, Sequence[_Site]]:
    """By their form."""
    original, sites = Original(clues.originals, draft.passages), []
    doubts: dict[Node, int | None] = {}
    for number, passage in enumerate(draft.passages):
        scope = Scope(passage, original, clues.numpy, clues.helpers, clues.shapes)
        for node in passage.nodes:
            if (statement := node.statement) not in doubts:
                doubts[statement] = clues.doubt(passage.place_at(statement.start))
            if (doubt := doubts[statement]) is not None:
                sites.append(_Site(node, scope, number, doubt))
    by_form: dict[str, list[_Site]] = defaultdict(list)
    for site in sites if len(sites) <= _MOST_NODES else sorted(sites, key=lambda site: site.doubt)[:_MOST_NODES]:
        by_form[site.node.form].append(site)
    return by_form


def _offers(rule: Rule, sites: Mapping[str, Sequence[_Site]]) -> Iterator[_Offer]:
    for form in rule.forms:
        for site in sites[form]:
            for proposal in rule.propose(site.node, site.scope):
                yield _Offer(rule.cost + proposal.doubt + site.doubt, site, proposal)


def _edit(kind: Kind, offer: _Offer) -> Edit:
    site, passage = offer.site, offer.site.scope.passage
    splices = tuple((site.passage, each) for each in offer.proposal.splices)
    node = offer.proposal.quoted or site.node
    written = (passage.written or passage).text
    return Edit(kind, offer.cost, (offer.place,), node, written, offer.cost - site.doubt, splices)


def _alike(offers: Sequence[_Offer], key: Callable[[_Offer], object]) -> list[list[_Offer]]:
    """The sets of two or more that are the same edit, and have the same key."""
    groups = defaultdict(list)
    for offer in offers:
        groups[offer.proposal.manner, key(offer)].append(offer)
    return [group for group in groups.values() if len(group) > 1]


def _together(offers: Sequence[_Offer]) -> Iterator[tuple[int, Sequence[_Offer]]]:
    """The same edit wherever the code is the same, all along one line, and everywhere."""
    for group in _alike(offers, lambda each: None):
        joint = [(some, 1) for some in _alike(group, lambda each: each.site.node.text)]
        for line in _alike(group, lambda each: each.place):
            joint += [(some, 1 + (len(some) > 2)) for some in (*_alike(line, lambda each: each.site.node.text), line)]
        for some, more in [*joint, (group, 2)] if len(group) <= 8 else joint:
            yield _middle([each.cost for each in some]) + more, some


def _pairs(offers: Sequence[_Offer]) -> Iterator[tuple[int, Sequence[_Offer]]]:
    """The same edit in any two of a few places."""
    for group in _alike(offers, lambda each: None):
        for few in [group] if len(group) <= 8 else _alike(group, lambda each: each.place):
            for pair in combinations(few, 2) if 2 < len(few) <= 8 else ():
                yield _middle([each.cost for each in pair]) + _FOR_A_PAIR, pair


def _middle(costs: Sequence[int]) -> int:
    return (min(costs) + max(costs)) // 2


def joined(edits: Sequence[Edit], more: int = 0) -> Edit | None:
    """None if they overlap."""
    edits = sorted(edits, key=lambda edit: edit.splices[0])
    splices = sorted(splice for edit in edits for splice in edit.splices)
    if any(a == b and (first.end > second.start or first == second) for (a, first), (b, second) in pairwise(splices)):
        return None
    places = tuple(dict.fromkeys(place for edit in edits for place in edit.places))
    cost, own_cost = _middle([each.cost for each in edits]), _middle([each.own_cost for each in edits])
    return replace(
        edits[0], cost=cost + more, own_cost=own_cost + more, places=places, splices=tuple(splices), parts=tuple(edits)
    )

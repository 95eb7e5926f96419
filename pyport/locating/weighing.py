"""Which line holds the slip, on all the evidence: the trace, the edits that mend the program, and those that help.

A slip on one line can often be made up for on another, so an edit that mends the program is not enough. The line is
likely if the edit undoes a usual slip, if the trace suspects it, and if no other line has as good a claim.
"""

import math
from collections.abc import Mapping

from pyport.locating.edits.proposing import Draft
from pyport.locating.search import Search
from pyport.locating.suspicion import Suspicion
from pyport.result import Place
from pyport.tracing import odds

# benchmarks/trace_weights.py fits these.
WEIGHTS = {
    "has an edit that mends all": 8.3,
    "has an edit that mends some": 2.8,
    "has an edit that comes nearer": 2.3,
    "feeds a line to which an edit adds": 1.1,
    "is suspected, and nothing is proved": 0.8,
    "is suspected, beside a proof": 0.5,
    "has an edit that adds to a bare variable": -0.4,
    "has an edit that passes over a doubtful value": -0.5,
    "has an edit that moves a statement": -2.2,
    "has an edit that is seldom needed": -2.2,
    "has an edit that needs other lines too": -2.3,
}
_MOVES = ("statement-order", "overwritten", "stale-value", "missing-statement")
_LEAST_CHANCE, _CHANCE_IF_UNSEEN = 0.003, 0.05
Signs = dict[str, float]


def chances(search: Search, suspicion: Suspicion) -> Mapping[Place, float]:
    """Likeliest first."""
    return odds.chances(list(signs(search, suspicion).items()), WEIGHTS)


def signs(search: Search, suspicion: Suspicion) -> dict[Place, Signs]:
    found = _of_proofs(search, suspicion) if search.proofs else _of_near_misses(search)
    sign = "is suspected, beside a proof" if search.proofs else "is suspected, and nothing is proved"
    for place in dict.fromkeys([*found, *suspicion.chances]):
        chance = max(suspicion.chances.get(place, _CHANCE_IF_UNSEEN), _LEAST_CHANCE)
        found.setdefault(place, {})[sign] = math.log(chance)
    return found


def _of_proofs(search: Search, suspicion: Suspicion) -> dict[Place, Signs]:
    found: dict[Place, Signs] = {}
    for proof in search.proofs:
        first, sources = proof.edits[0], suspicion.doubtful_sources.get(proof.first_line, ())
        found[proof.first_line] = {
            "has an edit that mends all": 1,
            "has an edit that is seldom needed": proof.own_cost / 3,
            "has an edit that moves a statement": first.kind.code in _MOVES,
            "has an edit that needs other lines too": len(proof.lines) > 1,
            "has an edit that adds to a bare variable": first.growth > 0 and first.node.form == "name",
            "has an edit that passes over a doubtful value": bool(sources) and _passes_over(proof, search.written),
        }
        for place in sources if any(edit.growth > 0 for edit in proof.edits) else ():
            found.setdefault(place, {"feeds a line to which an edit adds": 1})
    return found


def _passes_over(draft: Draft, written: Draft) -> bool:
    """Whether an unusual edit reads one of the author's variables or functions less often."""

    def names(of: Draft) -> list[str]:
        return [node.label for passage in of.passages for node in passage.by_form["name"]]

    own = {node.label for each in written.passages for node in each.nodes if node.is_target or node.form == "function"}
    before, after = names(written), names(draft)
    return not draft.is_usual and any(after.count(name) < before.count(name) for name in own)


def _of_near_misses(search: Search) -> dict[Place, Signs]:
    start = search.start
    found = {draft.first_line: {"has an edit that mends some": 1.0} for draft in search.near_misses()}
    gains: dict[Place, float] = {}
    for draft, standing in search.tried:
        if draft.base is search.written and standing.cases == start.cases and standing.nearness > start.nearness:
            gains[draft.first_line] = max(gains.get(draft.first_line, 0), standing.nearness - start.nearness)
    for place, gain in gains.items():
        found.setdefault(place, {})["has an edit that comes nearer"] = gain / max(gains.values())
    return found

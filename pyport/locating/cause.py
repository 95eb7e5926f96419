"""Search for an edit, with the trace as a guide, and settle on the line that holds the fault."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from pyport.locating import weighing
from pyport.locating.edits.proposing import Clues, Draft
from pyport.locating.effort import Effort
from pyport.locating.search import Search
from pyport.locating.suspicion import NO_TRACE, SURE, Suspicion
from pyport.locating.syntax.passage import Passage
from pyport.result import Finding, Place

# Findings that say only that something is amiss. An edit's own code is put in their place.
SYMPTOMS = ("differs", "history-differs", "raised", "output-missing")
_SCALE = "extra-term precedence missing-term constant size operator floor-division"
_OF_A_SIGN = "sign operand-order"
_PLACING = "indentation reset-in-loop statement-order"
_NAMING = "wrong-variable index-base indexing"
# For a mistake that was recognised from the numbers, the kinds of edit that usually undo it.
REMEDIES = {
    "sequential-update": "shared-array overwritten statement-order wrong-variable",
    "steps-off-by-one": "range-end comparison",
    "example-skipped": "range-end",
    "early-return": "indentation",
    "start-ignored": "extra-statement wrong-variable",
    "argument-ignored": "wrong-variable missing-term constant extra-statement",
    "gradient-sign": _OF_A_SIGN,
    "gradient-scale": _SCALE,
    "cost-scale": _SCALE,
    "gradient-summed": "wrong-axis extra-call not-reset indexing",
    "indexing": "indexing missing-term index-base constant",
    "broadcast": "broadcast transposed product",
    "stale-gradient": "stale-value wrong-variable",
    "gradient-accumulates": "not-reset not-accumulated",
    "update-per-example": _PLACING,
    "update-overwritten": _NAMING + " reset-in-loop",
    "parameter-mixed-up": _NAMING,
    "integer-theta": "truncated",
    "single-precision": "single-precision",
    "theta-not-updated": "wrong-variable result-lost missing-statement floor-division",
    "cost-formula": "precedence missing-term not-summed operator floor-division",
    "history-before-update": "statement-order wrong-variable extra-statement extra-term",
    "history-unfilled": "indentation index-base indexing not-stored constant",
}
_PUT_IN = ("missing-term", "constant")
_FOR_A_FACTOR = 16  # drafts
_SHARE_OF_A_LOOK = 5
_OF_SHAPES = {"broadcast": 2, "not-summed": 2, "first-element": 1, "product": 1}  # less likely if a shape is right
_MOST_DOUBT, _MOST_DOUBT_IF_UNUSUAL = 0.05, 0.02  # the chance that another line holds the slip, for one called proved


@dataclass(frozen=True)
class Cause:
    draft: Draft | None  # with the edits that were found
    is_proved: bool  # whether those make every case agree, fresh ones too
    suspicion: Suspicion
    line: Place | None = None  # the likeliest
    rivals: Sequence[Place] = ()  # other lines that may hold the slip, for which the edit would then only make up
    written: Sequence[Passage] = ()


def find(
    search: Search,
    clues: Clues,
    found: Sequence[Finding],
    trace: Callable[[], Suspicion],
    effort: Effort,
    has_fresh: bool,
    is_modelled: bool = False,
) -> Cause:
    """A recognised mistake has few remedies, which are tried before anything is traced.

    `is_modelled` if the usual mistakes in this function would have been recognised. Small edits seldom mend the rest.
    """
    if search.start.agrees:  # it fails only through what earlier calls left behind
        return Cause(None, False, NO_TRACE)
    marked = {each.place for each in found}
    if codes := {code for each in found for code in remedies(each)}:
        search.run(replace(clues, codes=codes, doubt=_added(clues, lambda place: place not in marked)), effort.glance)
    elif is_modelled:  # what is left is often a factor that the original lacks
        search.run(replace(clues, codes={"extra-term"}), min(_FOR_A_FACTOR, effort.glance // 4))
    if search.proof and not (
        _may_go_elsewhere(search.proof, marked) or search.has_usual_rival(clues, effort.rivals // _SHARE_OF_A_LOOK)
    ):
        return Cause(search.proof, has_fresh, NO_TRACE, search.proof.first_line, (), search.written.passages)
    is_placed = not any(each.place == passage.place for each in found for passage in search.written.passages)
    is_told = codes and is_placed  # what is wrong, and about where
    if effort.is_brief and not search.proof and (is_told or not search.has_time_for_a_run):
        return _settled(search, NO_TRACE, has_fresh)
    suspicion = trace()
    bias = _OF_SHAPES if search.start.shapes else {}
    clues = replace(clues, doubt=_added(clues, suspicion.doubt), bias=bias, shapes=suspicion.shapes)
    search.run(clues, effort.after_glance if codes else effort.drafts // (1 + is_modelled))
    if proof := search.proof:
        is_plain = suspicion.chances.get(proof.first_line, 0) >= SURE and proof.is_usual
        search.seek_rivals(clues, effort.rivals // 5 if is_plain else effort.rivals)
    return _settled(search, suspicion, has_fresh)


def remedies(found: Finding) -> list[str]:
    return REMEDIES.get(found.code, "").split()


def _may_go_elsewhere(proof: Draft, marked: Collection[Place]) -> bool:
    """Whether it turns a sign or puts in a factor, which any line on the way to the result might take as well."""
    return any(
        edit.kind.code in _OF_A_SIGN.split()
        or (edit.kind.code in _PUT_IN and not proof.is_usual and edit.places[0] not in marked)
        for edit in proof.edits
    )


def _added(clues: Clues, more: Callable[[Place], int]) -> Callable[[Place], int | None]:
    return lambda place: None if (doubt := clues.doubt(place)) is None else doubt + more(place)


def _settled(search: Search, suspicion: Suspicion, has_fresh: bool) -> Cause:
    chances = weighing.chances(search, suspicion)
    line = next(iter(chances), None)
    proof = next((each for each in search.proofs if each.first_line == line), None)
    if line is None or proof is None:
        near = next((each for each in search.near_misses() if each.first_line == line), None)
        return Cause(near, False, suspicion, line if near or suspicion.chances else None, (), search.written.passages)
    others = [place for place in chances if place not in proof.lines]
    doubt = sum(chances[place] for place in others)
    is_sure = doubt < (_MOST_DOUBT if proof.is_usual else _MOST_DOUBT_IF_UNUSUAL)
    rivals = [] if is_sure else [place for place in others if chances[place] > chances[others[0]] / 3]
    return Cause(proof, has_fresh, suspicion, line, rivals, search.written.passages)

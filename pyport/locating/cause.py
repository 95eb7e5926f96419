"""From a search and a trace to the findings that say where and why."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from pyport.locating import rivals, sites
from pyport.locating.edits.proposing import Clues, Draft, Edit
from pyport.locating.effort import Effort
from pyport.locating.search import Search
from pyport.locating.syntax.passage import Passage
from pyport.result import Change, Finding, Parting, Place

# Findings that say only that something is amiss. An edit's own code is put in their place.
SYMPTOMS = ("differs", "history-differs", "raised", "output-missing")
_SCALE = "extra-term precedence missing-term constant size operator floor-division"
_PLACING = "indentation reset-in-loop statement-order"
_NAMING = "wrong-variable index-base indexing"
# For a mistake that was recognised from the numbers, the kinds of edit that usually undo it.
_REMEDIES = {
    "sequential-update": "shared-array overwritten statement-order wrong-variable",
    "steps-off-by-one": "range-end comparison",
    "example-skipped": "range-end",
    "early-return": "indentation",
    "start-ignored": "extra-statement wrong-variable",
    "argument-ignored": "wrong-variable constant extra-statement",
    "gradient-sign": "sign operand-order",
    "gradient-scale": _SCALE,
    "cost-scale": _SCALE,
    "gradient-summed": "wrong-axis extra-call not-reset indexing",
    "indexing": "indexing missing-term index-base",
    "broadcast": "broadcast transposed product",
    "stale-gradient": "stale-value wrong-variable",
    "gradient-accumulates": "not-reset not-accumulated",
    "update-per-example": _PLACING,
    "update-overwritten": _NAMING + " reset-in-loop",
    "parameter-mixed-up": _NAMING,
    "integer-theta": "truncated",
    "single-precision": "single-precision",
    "theta-not-updated": "wrong-variable result-lost missing-statement",
    "cost-formula": "precedence missing-term not-summed operator",
    "history-before-update": "statement-order wrong-variable extra-statement extra-term",
    "history-unfilled": "indentation index-base indexing",
}
_FOR_A_FACTOR = 16  # drafts
_MOST_DOUBT = 3
_SURE = 0.8
_DEAREST_AGAINST_THE_TRACE = 6
_DEAREST_AFTER_A_WRONG_VALUE = 7


@dataclass(frozen=True)
class Suspicion:
    """What a trace says."""

    chances: Mapping[Place, float]  # that the fault is on each line, likeliest first
    sound: Sequence[Place] = ()  # lines all of whose values the original has too
    parting_at: Callable[[Place], Parting | None] = lambda place: None
    wrong_before: Callable[[Collection[Place]], Place | None] = lambda places: None  # see Blame.wrong_before

    def doubt(self, place: Place) -> int:
        """One for each time that a line is five times less likely than the likeliest."""
        best = max(self.chances.values(), default=0)
        if not best:
            return 0
        chance = self.chances.get(place)
        return _MOST_DOUBT // 2 if chance is None else min(round(math.log(best / max(chance, 1e-9), 5)), _MOST_DOUBT)


NO_TRACE = Suspicion({})


@dataclass(frozen=True)
class Cause:
    draft: Draft | None  # with the edits that were found
    is_proved: bool
    suspicion: Suspicion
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

    `is_modelled` if the usual mistakes in this function would have been recognised.
    """
    if search.start.agrees:  # it fails only through what earlier calls left behind
        return Cause(None, False, NO_TRACE)
    suspicion = NO_TRACE
    equals: list[Draft] = []
    if codes := _remedies(found):
        marked = {each.place for each in found}
        search.run(replace(clues, codes=codes, doubt=_added(clues, lambda place: place not in marked)), effort.glance)
    elif is_modelled:
        search.run(
            replace(clues, codes={"extra-term"}), min(_FOR_A_FACTOR, effort.glance // 4)
        )  # such as a factor that the original lacks
    if search.proof is None:
        suspicion = trace()
        most = effort.after_glance if codes else effort.drafts
        clues = replace(clues, doubt=_added(clues, suspicion.doubt), sound=suspicion.sound)
        search.run(clues, most)
        search.move_upstream(clues, most // 16)
        if search.proof and suspicion.chances.get(search.proof.edits[0].places[0], 0) < _SURE:
            proofs = search.rival_proofs(replace(clues, codes=()), effort.rivals)
            search.proof, *equals = rivals.ranked(proofs, search.written, clues.originals)
    near = (
        each
        for each in search.near_misses()
        if suspicion.doubt(each.edits[0].places[0]) <= (each in search.refuted) * 2
    )
    draft = search.proof or next(near, None)
    # The trace is of the author's own code, in which a helper that has since been mended spoils values too.
    is_as_traced = not search.written.changed
    earlier = suspicion.wrong_before(rivals.lines(search.proof)) if search.proof and is_as_traced else None
    if earlier and draft and sum(edit.cost for edit in draft.edits) > _DEAREST_AFTER_A_WRONG_VALUE:
        draft, suspicion = None, replace(suspicion, chances={earlier: 1.0})
    if draft and _only_compensates(draft, search.written, suspicion):
        draft = None
    is_proved = draft is not None and draft is search.proof and has_fresh
    others = dict.fromkeys([earlier, *(each.edits[0].places[0] for each in equals)])
    return Cause(draft, is_proved, suspicion, [place for place in others if place], search.written.passages)


def _added(clues: Clues, more: Callable[[Place], int]) -> Callable[[Place], int | None]:
    return lambda place: None if (doubt := clues.doubt(place)) is None else doubt + more(place)


def _remedies(found: Sequence[Finding]) -> set[str]:
    return {code for each in found for code in _REMEDIES.get(each.code, "").split()}


def _only_compensates(draft: Draft, written: Draft, suspicion: Suspicion) -> bool:
    """An unlikely edit, on lines that the trace all but clears, is more likely to make up for a fault elsewhere."""
    edits = draft.edits[len(written.edits) :]
    is_cleared = all(suspicion.doubt(place) >= _MOST_DOUBT for edit in edits for place in edit.places)
    return is_cleared and sum(edit.cost - edit.line_doubt for edit in edits) > _DEAREST_AGAINST_THE_TRACE


def told(cause: Cause, found: Sequence[Finding], language: str, show_fix: bool) -> list[Finding]:
    """The findings, on the lines of their causes."""
    if cause.draft is None or not cause.is_proved:
        return _suspected(cause, found)
    edits = _in_order(cause.draft)
    unused = list(edits)
    listed: list[tuple[Edit, Finding]] = []
    for each in found:
        fitting = [edit for edit in edits if edit.kind.code in (each.code, *_REMEDIES.get(each.code, "").split())]
        edit = next((edit for edit in (*fitting, *edits) if edit in unused), None)
        if edit:
            unused.remove(edit)
        elif each.code in SYMPTOMS or any(other.code == each.code for _, other in listed):
            continue
        listed.append((edit := edit or (fitting or edits)[0], _proved(each, edit, language)))
    fixes = dict(zip(reversed(cause.draft.edits), _fixes(cause.draft, cause.written), strict=True)) if show_fix else {}
    listed = [(edit, replace(each, fix=fixes.get(edit, ()))) for edit, each in listed]
    for edit in unused:
        first, whole = listed[-1]
        if whole.code in _REMEDIES or edit.places[0] == whole.place:  # one mistake, which takes two edits to undo
            more = f" On line {edit.places[0].line}: {edit.kind.explain(edit.quoted, language)}"
            listed[-1] = first, replace(whole, message=_with(whole.message, more), fix=whole.fix + fixes.get(edit, ()))
        else:
            listed.append((edit, replace(_proved(Finding("differs", ""), edit, language), fix=fixes.get(edit, ()))))
    listed.sort(key=lambda pair: 0 if found[0].code in _REMEDIES else edits.index(pair[0]))
    proved = [replace(each, parting=cause.suspicion.parting_at(each.place)) for _, each in listed]
    if not cause.rivals:
        return proved
    others = " or ".join(str(place) for place in cause.rivals[:2])
    doubt = f" An edit here makes every case agree, but the slip may instead be at {others}."
    return [replace(each, located="traced", message=_with(each.message, doubt)) for each in proved]


def _in_order(draft: Draft) -> list[Edit]:
    return sorted(draft.edits, key=lambda edit: (edit.places[0].cell or 0, edit.places[0].line or 0))


def _fixes(draft: Draft, written: Sequence[Passage]) -> list[tuple[Change, ...]]:
    """The changed lines of each edit, the last first. Two edits of one line show together."""
    of_helpers = [change for passage in written for change in passage.changes()]  # shown with their own findings
    changes = [change for passage in draft.changed for change in passage.changes() if change not in of_helpers]
    if draft.base is None or len(draft.edits) < 2:
        return [tuple(changes)]
    earlier = [change for passage in draft.base.changed for change in passage.changes()]
    return [tuple(change for change in changes if change not in earlier), tuple(c for c in changes if c in earlier)]


def _proved(found: Finding, edit: Edit, language: str) -> Finding:
    """What the numbers showed, and then the edit's explanation in place of any general advice."""
    why = edit.kind.explain(edit.quoted, language)
    if others := edit.places[1:]:
        why += f" The same holds on line{'s' * (len(others) > 1)} {', '.join(str(place.line) for place in others)}."
    if found.code in SYMPTOMS:
        code, message = edit.kind.code, f"{why} {_without_apology(found.message)}".rstrip()
    else:
        code, message = found.code, f"{_facts(found.message)} {why}"
    return replace(found, code=code, message=message, place=edit.places[0], guide=edit.kind.guide, located="proved")


def _facts(message: str) -> str:
    """A recognised mistake's message says what happens, and then gives advice."""
    first, *rest = re.split(r"(?<=\.) (?=[A-Z])", message)
    return " ".join([first, *(each for each in rest if each.startswith("With those"))])


def _with(message: str, more: str) -> str:
    """More sentences, before any frames of an error."""
    head, *frames = _without_apology(message).split("\n")
    return "\n".join([head + more, *frames])


def _without_apology(message: str) -> str:
    return message.replace(" No known mistake explains it.", "")


def _suspected(cause: Cause, found: Sequence[Finding]) -> list[Finding]:
    first, *rest = (_at_its_site(each, cause) for each in found)
    is_a_guess = not cause.draft and max(cause.suspicion.chances.values(), default=0) < _SURE
    if first is not found[0] or (first.code in _REMEDIES and is_a_guess):
        return [first, *rest]  # a recognised mistake's own line is a better guess
    suspects = [_in_order(cause.draft)[0].places[0]] if cause.draft else list(cause.suspicion.chances)
    if not suspects:
        return [first, *rest]
    parting = cause.suspicion.parting_at(suspects[0])
    more = f" {parting.sentence}" if parting else ""
    if cause.draft:
        more += " An edit of this line mends some of that, but was not shown to mend it all."
    message = _with(first.message, more)
    return [replace(first, message=message, place=suspects[0], located="traced", parting=parting), *rest]


def _at_its_site(found: Finding, cause: Cause) -> Finding:
    """Of several lines that have the form of a recognised mistake, the one that the trace suspects most."""
    fitting = sites.of_mistake(found.code, cause.written)
    if not fitting:
        return found
    place = max(reversed(fitting), key=lambda place: cause.suspicion.chances.get(place, 0))
    return replace(found, place=place, located="traced", parting=cause.suspicion.parting_at(place))

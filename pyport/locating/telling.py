"""From a cause to the findings that say where and why."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pyport.locating import sites
from pyport.locating.cause import REMEDIES, SYMPTOMS, Cause, remedies
from pyport.locating.edits.proposing import Draft, Edit
from pyport.locating.suspicion import SURE
from pyport.locating.syntax.passage import Passage
from pyport.result import Change, Finding, Parting, Place

_FAR_LIKELIER, _IF_UNSEEN = 5, 0.05  # times, than the line on which a recognised mistake shows; and that line's chance


def told(cause: Cause, found: Sequence[Finding], language: str, show_fix: bool) -> list[Finding]:
    """The findings, on the lines of their causes."""
    if not any(each.code in SYMPTOMS for each in found):  # only those give the numbers of a case
        cause = replace(cause, suspicion=replace(cause.suspicion, case=""))
    if cause.draft is None or not cause.is_proved:
        return _suspected(cause, found)
    edits = _in_order(cause.draft)
    unused = list(edits)
    if len(edits) == 1 < len({each.code for each in found} & REMEDIES.keys()):
        found = [Finding("differs", "")]  # one slip, which only gave the same numbers as two
    prove = partial(_proved, language=language, rivals=cause.rivals)
    listed: list[tuple[Edit, Finding]] = []
    for each in found:
        fitting = [edit for edit in edits if edit.kind.code in (each.code, *remedies(each))]
        edit = next((edit for edit in (*fitting, *edits) if edit in unused), None)
        if edit:
            unused.remove(edit)
        elif each.code in SYMPTOMS or any(other.code == each.code for _, other in listed):
            continue
        listed.append((edit := edit or (fitting or edits)[0], prove(each, edit)))
    fixes = dict(zip(reversed(cause.draft.edits), _fixes(cause.draft, cause.written), strict=True)) if show_fix else {}
    listed = [(edit, replace(each, fix=fixes.get(edit, ()))) for edit, each in listed]
    for edit in unused:
        first, whole = listed[-1]
        if whole.code in REMEDIES or edit.places[0] == whole.place:  # one mistake, which takes two edits to undo
            more = f" On line {edit.places[0].line}: {edit.kind.explain(edit.quoted, language)}"
            listed[-1] = first, replace(whole, message=_with(whole.message, more), fix=whole.fix + fixes.get(edit, ()))
        else:
            listed.append((edit, replace(prove(Finding("differs", ""), edit), fix=fixes.get(edit, ()))))
    listed.sort(key=lambda pair: 0 if found[0].code in REMEDIES else edits.index(pair[0]))
    return [replace(each, parting=_parting(cause, each.place, each.message)) for _, each in listed]


def _parting(cause: Cause, place: Place, message: str) -> Parting | None:
    """The case that was traced need not be the one whose numbers the message gives."""
    parting, case = cause.suspicion.parting_at(place), cause.suspicion.case
    if parting is None or not case or re.search(rf"[Oo]n {re.escape(case)}[,.]", message):
        return parting
    return replace(parting, sentence=f"{parting.sentence} That is on {case.rstrip('.')}.")


def _in_order(draft: Draft) -> list[Edit]:
    return sorted(draft.edits, key=lambda edit: (edit.places[0].cell or 0, edit.places[0].line or 0))


def _fixes(draft: Draft, written: Sequence[Passage]) -> list[tuple[Change, ...]]:
    """The changed lines of each edit, the last first. Two edits of one line show together."""
    of_helpers = [change for passage in written for change in passage.changes()]  # shown with their own findings
    changes = [change for passage in draft.changed for change in passage.changes() if change not in of_helpers]
    if draft.base is None or len(draft.edits) < 2:
        return [tuple(changes)]
    earlier = [change for passage in draft.base.changed for change in passage.changes()]
    changes = [part for change in changes for part in _split(change, earlier)]
    return [tuple(change for change in changes if change not in earlier), tuple(c for c in changes if c in earlier)]


def _split(change: Change, earlier: Sequence[Change]) -> list[Change]:
    """Changes of neighbouring lines have run together. The one that the earlier edit made is taken out again."""
    line, old, new = change.place.line or 1, change.old, change.new
    for own in (each for each in earlier if each != change):
        after = Change(replace(change.place, line=line + len(own.old)), old[len(own.old) :], new[len(own.new) :])
        before = Change(change.place, old[: len(old) - len(own.old)], new[: len(new) - len(own.new)])
        for first, second in ((own, after), (before, own)):
            follows = second.place == replace(first.place, line=line + len(first.old)) and first.place == change.place
            if follows and (first.old + second.old, first.new + second.new) == (old, new):
                return [first, second]
    return [change]


def _proved(found: Finding, edit: Edit, language: str, rivals: Sequence[Place]) -> Finding:
    """What the numbers showed, and then the edit's explanation in place of any general advice."""
    why = edit.kind.explain(edit.quoted, language)
    if others := edit.places[1:]:
        why += f" The same holds on line{'s' * (len(others) > 1)} {', '.join(str(place.line) for place in others)}."
    if elsewhere := " or ".join(map(str, rivals[:2])):
        why += f" An edit here makes every case agree, but the slip may instead be at {elsewhere}."
    if found.code in SYMPTOMS:
        code, message = edit.kind.code, f"{why} {_without_apology(found.message)}".rstrip()
    else:
        code, message = found.code, f"{_facts(found.message)} {why}"
    told = replace(found, code=code, message=message, place=edit.places[0], guide=edit.kind.guide)
    return replace(told, located="traced" if rivals else "proved")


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
    chances, best = cause.suspicion.chances, cause.suspicion.best
    is_a_guess = not cause.draft and best < SURE and best < _FAR_LIKELIER * chances.get(first.place, _IF_UNSEEN)
    if (
        cause.line is None
        or first.code in ("timeout", "output-missing")
        or first is not found[0]
        or (first.code in REMEDIES and is_a_guess)
    ):
        return [first, *rest]  # a recognised mistake's own line is a better guess
    parting = _parting(cause, cause.line, first.message)
    more = f" {parting.sentence}" if parting else ""
    if cause.draft:
        more += " An edit of this line mends some of that, but was not shown to mend it all."
    message = _with(first.message, more)
    return [replace(first, message=message, place=cause.line, located="traced", parting=parting), *rest]


def _at_its_site(found: Finding, cause: Cause) -> Finding:
    """Of several lines that have the form of a recognised mistake, the one that the trace suspects most."""
    fitting = sites.of_mistake(found.code, cause.written)
    if not fitting:
        return found
    place = max(reversed(fitting), key=lambda place: cause.suspicion.chances.get(place, 0))
    return replace(found, place=place, located="traced", parting=_parting(cause, place, found.message))

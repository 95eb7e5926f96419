"""For each line of a hand-in, the step at which it may have gone wrong, and the signs for and against that."""

from collections.abc import Iterator, Sequence

import numpy as np

from pyport.tracing import course
from pyport.tracing.inquiry import Evidence, Inquiry, Suspect
from pyport.tracing.pairing import Partner
from pyport.tracing.steps import Step
from pyport.tracing.twins import plain_name


def suspects(inquiry: Inquiry) -> Iterator[Suspect]:
    for (line, _, role), steps in inquiry.trace.sites.items():
        if role == "test":
            yield course.of_test(inquiry, steps)
        elif role == "changed" and line.sets:
            yield from _of_alias(steps[0])
        elif role not in ("given", "part"):
            yield from _of_site(inquiry, steps)
    for step, expected in inquiry.symptoms:
        if inquiry.raised:
            yield Suspect(step, len(inquiry.trace.steps), {"raises the error": 1}, 1.0)
        else:
            yield from _of_result(inquiry, step, expected)


def _of_site(inquiry: Inquiry, steps: Sequence[Step]) -> Iterator[Suspect]:
    """For one variable on one line: its first value that nothing accounts for."""
    partner = inquiry.pairing.partner(steps[0])
    if partner and partner.trust >= 0.5:
        found = list(_against_partner(inquiry, steps, partner))
        yield from found
        if any("leaves its partner" in each.signs for each in found):
            return
    if steps[0].role == "counter":
        return
    unvouched = [step for step in steps if step not in inquiry.vouched]
    astray = next((step for step in unvouched if not inquiry.copied(step) and _lacks_twin(inquiry, step)), None)
    odd = [step for step in inquiry.first_of_odd_lengths if step.site == steps[0].site]
    step = astray or (odd or unvouched or steps)[0]
    suspect = _of_value(inquiry, step, compare=bool(astray))
    suspect.signs["matches a line throughout"] = partner.trust if partner and partner.agreed == len(steps) else 0
    suspect.signs["is only handed on"] = _is_handed_on(inquiry, step)
    yield suspect


def _lacks_twin(inquiry: Inquiry, step: Step) -> bool:
    if step.line.in_part and inquiry.twins.of(step) and not inquiry.twins.exact(step):
        # What it wrote is right, but it may not have written all that it should.
        return step is inquiry.trace.sites[step.site][0] and inquiry.pairing.counterpart(step).likeness >= 0.7
    return not inquiry.is_right(step)


def _is_handed_on(inquiry: Inquiry, step: Step) -> bool:
    """Whether it is a variable that is passed or returned as it is, or a helper's result."""
    if step.role == "returned":
        return step.name.isidentifier()
    if step.name in step.line.sets and (source := inquiry.copied(step)) and source.role == "returned":
        return True
    is_argument = step.role == "set" and step.name not in step.line.sets
    return is_argument and bool(inquiry.copied(step))


def _of_value(inquiry: Inquiry, step: Step, compare: bool) -> Suspect:
    twins, values = inquiry.twins.of(step), inquiry.values
    namesakes = inquiry.stock.by_name.get(plain_name(step.name), [])
    is_zero = not inquiry.trace.numbers[step.span].any()
    mistaken = bool(twins and namesakes) and not (is_zero and not step.inputs) and set(twins).isdisjoint(namesakes)
    signs: dict[str, float] = {
        "is vouched for": step in inquiry.vouched,
        "is vouched for in part": step in inquiry.partly_vouched,
        "has a twin": inquiry.is_right(step),
        "is the twin of a part only": bool(twins) and all(twin.role == "part" for twin in twins),
        "is another's twin": mistaken,
        "starts afresh": not any(each.size > 1 or values.is_telling(each) for each in step.inputs),
        "has a length of its own": step in inquiry.first_of_odd_lengths,
    }
    suspect = Suspect(step, step.time, signs)
    meant = (each for each in namesakes if (each.passes, each.size) == (step.passes, step.size))
    if mistaken and (namesake := next(meant, None)):
        suspect.wrongness, suspect.evidence = 0.4, Evidence(step, namesake)
    is_blank = is_zero and not (step.line.in_part or values.is_new(step))
    if compare and not is_blank:
        end = inquiry.completed(step)
        shown = max(
            [step, end][: 2 - inquiry.is_right(end)], key=lambda each: inquiry.pairing.counterpart(each).likeness
        )
        best = inquiry.pairing.counterpart(shown)
        suspect.wrongness, suspect.evidence = best.likeness, Evidence(shown, best.step) if best.step else None
        signs["has no twin"] = not values.is_known(step)
        signs["has only the name of its counterpart"] = best.named
        signs["resembles the original's first orphan"] = best.is_first * best.likeness
        signs["is equal but for signs"] = best.resemblance == "equal but for signs"
        if _is_right_in_other_calls(inquiry, step):
            suspect.wrongness /= 3
        signs["ends up right"] = end is not step and inquiry.is_right(end)
    return suspect


def _is_right_in_other_calls(inquiry: Inquiry, step: Step) -> bool:
    """A helper that goes on to give right values was only asked for the wrong thing."""
    if step.line.function == inquiry.trace.steps[0].line.function:
        return False
    results = inquiry.returned_by.get(step.line.function, [])
    return any(each.time > step.time and inquiry.twins.is_proof(inquiry.with_copied(each)[-1]) for each in results[1:4])


def _against_partner(inquiry: Inquiry, steps: Sequence[Step], partner: Partner) -> Iterator[Suspect]:
    """Where a line in a loop, which began like one of the original's, stops being like it."""
    at, theirs = partner.agreed, partner.steps
    step, other, last = steps[min(at, len(steps) - 1)], theirs[min(at, len(theirs) - 1)], steps[at - 1]
    ended, theirs_ended = at == len(steps), at == len(theirs)
    cut_short = (ended and not inquiry.trace.whole) or (theirs_ended and not inquiry.stock.trace.whole)
    cut_short |= _is_out_of_sight(step) or _is_out_of_sight(other) or (inquiry.raised and at >= len(steps) - 1)
    if (ended and theirs_ended) or cut_short or not last.passes:
        return
    in_step = last.passes == theirs[at - 1].passes and last.line.loop >= 0
    if not (ended or theirs_ended) and (not in_step or step.passes == other.passes):
        if not (inquiry.twins.is_proof(step) or step in inquiry.vouched or inquiry.copied(step)):
            suspect = _of_value(inquiry, step, compare=step.role != "counter")
            suspect.signs["leaves its partner"] = partner.trust
            suspect.wrongness, suspect.evidence = max(suspect.wrongness, 0.9 * partner.trust), Evidence(step, other)
            yield suspect
    elif in_step and (theirs_ended or (not ended and step.passes < other.passes)):
        yield from course.of_extra(inquiry, step, partner)
    elif in_step:
        yield from course.of_skipped(inquiry, last, partner)


def _is_out_of_sight(step: Step) -> bool:
    """Once the tracer has stopped counting a loop's passes, whatever it still sees is put down to the last one."""
    test = step.governor
    while test and not (test.late and step.passes[: len(test.passes) + 1] == (*test.passes, test.count)):
        test = test.governor
    return step.late or test is not None


def _of_alias(changed: Step) -> Iterator[Suspect]:
    """A line changed an array through another name. The fault is where the two became one."""
    bindings = []
    for step in (changed.earlier, *(each for each in changed.inputs if each.name in changed.line.sets)):
        while step and step.earlier and step.line is changed.line:
            step = step.earlier
        if step and step.role != "given":
            bindings.append(step)
    if bindings:
        binding = max(bindings, key=lambda each: each.time)
        yield Suspect(binding, changed.time - 0.5, {"makes an alias": 1}, 0.6, Evidence(changed, binding, "alias"))


def _of_result(inquiry: Inquiry, result: Step, expected: Step | None) -> Iterator[Suspect]:
    """If nothing before it is wrong, the line that made the result is."""
    chain, end = inquiry.with_copied(result), len(inquiry.trace.steps)
    step = last = chain[-1]
    evidence = Evidence(step, expected) if expected else None
    if inquiry.twins.is_proof(step) and len(chain) > 1:  # a right value, but not the one that was wanted
        yield Suspect(chain[-2], end, {}, 1.0, evidence)
    ours = inquiry.trace.numbers[step.span]
    theirs = inquiry.stock.trace.numbers[expected.span] if expected else ours[:0]
    if theirs.size == ours.size > 1:
        differing = np.flatnonzero(~np.isclose(ours, theirs, rtol=1e-9, atol=0))
        while step.earlier and (written := inquiry.values.written(step)) is not None:
            if np.isin(written, differing).any():
                break
            step = step.earlier
    if step is not last and inquiry.values.written(step) is None:  # the wrong elements were never written
        yield Suspect(last.governor or last, last.time, {}, 1.0, evidence)
    elif not inquiry.values.is_new(step) and any(step.name in line.sets for line in inquiry.idle):
        yield Suspect(step, end, {"makes the result": 1}, 0.0, evidence)
    else:
        yield Suspect(step, step.time + 0.25, {"makes the result": 1}, 1.0, evidence)

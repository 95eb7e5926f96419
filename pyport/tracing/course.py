"""Suspects among the tests and loops: lines that ran more or less often than the original's."""

from collections.abc import Iterator, Sequence

from pyport.tracing.inquiry import Evidence, Inquiry, Suspect
from pyport.tracing.pairing import Partner
from pyport.tracing.steps import Step

_NEARBY = 60  # steps


def of_test(inquiry: Inquiry, visits: Sequence[Step]) -> Suspect:
    first, plan = visits[0], inquiry.trace.plan
    suspect = Suspect(first, first.time, {"is a loop" if first.line.is_loop else "is a test": 1})
    guarded = (plan[line.governor].place for line in inquiry.idle)
    suspect.signs["guards a line that never ran"] = first.line.place in guarded
    if first.line.is_loop:
        _count_passes(inquiry, [visit for visit in visits if not visit.late][: -1 if inquiry.raised else None], suspect)
    return suspect


def _count_passes(inquiry: Inquiry, visits: Sequence[Step], suspect: Suspect) -> None:
    counts = [visit.count for visit in visits]
    loops = [steps for (line, _, role), steps in inquiry.stock.trace.sites.items() if line.is_loop and role == "test"]
    if any([visit.count for visit in theirs[: len(counts)]] == counts for theirs in loops):
        suspect.signs["makes the original's passes"] = bool(counts)
        return
    # A loop over the rows of an array may stand for a line that takes them all at once.
    suspect.signs["makes passes of its own"] = len(set(counts)) > 1 or not inquiry.stock.lengths.issuperset(counts)
    for theirs in loops:
        alike = len(theirs[0].passes) == len(suspect.step.passes) and suspect.step.line.kind == "for"
        differing = [(a, b) for a, b in zip(visits, theirs, strict=False) if a.count != b.count and not b.late]
        if alike and differing and all(abs(a.count - b.count) == 1 for a, b in differing):
            suspect.wrongness, suspect.evidence = 0.6, Evidence(*differing[0], "passes")


def of_extra(inquiry: Inquiry, step: Step, partner: Partner) -> Iterator[Suspect]:
    """A line ran in a pass in which its partner did not. If it alone did, it is in the wrong block."""
    near = inquiry.trace.steps[max(step.time - _NEARBY, 0) : step.time + _NEARBY]
    beside = (
        each for each in near if each.role == "set" and (each.governor, each.passes) == (step.governor, step.passes)
    )
    alone = not any(_is_first_astray(inquiry, each) for each in beside if each is not step)
    evidence = Evidence(step, partner.steps[min(partner.agreed, len(partner.steps) - 1)], "extra")
    yield Suspect(step, step.time - 0.5, {}, 0.7 * partner.trust, evidence)
    if step.governor:
        yield Suspect(step.governor, step.time - 0.5, {"lets one line alone run": alone}, 0.7 * partner.trust, evidence)


def _is_first_astray(inquiry: Inquiry, step: Step) -> bool:
    steps = inquiry.trace.sites[step.site]
    partner = inquiry.pairing.partner(steps[0])
    return bool(partner and partner.agreed < len(steps) and steps[partner.agreed] is step)


def of_skipped(inquiry: Inquiry, last: Step, partner: Partner) -> Iterator[Suspect]:
    """A line did not run in a pass in which its partner did. The innermost test that was reached then kept it back."""
    missed, governor = partner.steps[partner.agreed], last.governor
    while governor:
        for visit in inquiry.trace.sites[governor.site]:
            depth = len(visit.passes)
            if visit.passes != missed.passes[:depth]:
                continue
            if visit.line.is_loop and not (depth < len(missed.passes) and visit.count < missed.passes[depth]):
                continue
            within = (step.time for step in inquiry.trace.steps[visit.time :] if step.governor is visit)
            time = max(within, default=visit.time) if visit.line.is_loop else visit.time
            yield Suspect(visit, time + 0.5, {}, 0.7 * partner.trust, Evidence(last, missed, "skipped"))
            return
        governor = governor.governor

"""Find a way to call a definition from its signature, where the program's own calls do not show one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from pyport.adapting import conventions, ranking, signatures
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.conventions import Convention
from pyport.adapting.portions import Kind, kinds
from pyport.adapting.search import Subject
from pyport.adapting.trial import Trial
from pyport.running.model import Holder

_MOST_CALLS, _MOST_BINDINGS_MIXED = 4, 6
_CONTAINERS: tuple[Holder, ...] = ("matrix", "pandas", "list")


def bindings(subject: Subject) -> list[CallAdapter]:
    """A function is called as the program left it, unless it needs the object or the variables of an earlier call."""
    first, last = subject.scenes[0], subject.scenes[-1]
    needs_its_moment = subject.definition.owner or any(
        spot[0] == "global" for spot in subject.reach.within(first.values)
    )
    scene = first if needs_its_moment or last.caller else last
    return signatures.bindings(subject.function, scene, subject.reach.within(scene.values), subject.others)


def infer(subject: Subject, ways: list[CallAdapter], only_if_right: bool = False) -> Trial | None:
    stages = (stage for stage in _stages(subject, ways) if stage) if ways else iter(())
    if (first := next(stages, None)) is None:
        return None
    trial = subject.best(chain([first], stages), only_if_right)
    if subject.by_name and not trial.mainly_right():
        longer = subject.in_long_runs(trial, subject.function.usual_case.arguments)
        if longer and not subject.best([[longer]], only_if_right).failure():
            return longer
    return trial


def _stages(subject: Subject, ways: list[CallAdapter]) -> Iterator[list[Trial]]:
    """The likely conventions one by one, then the other bindings, and only then the many unlikely conventions."""
    first = ways[0]
    met: set[tuple[Convention, CallAdapter]] = set()

    def trials(way: CallAdapter, listed: Sequence[Convention], usual: bool = True) -> list[Trial]:
        fresh = [slots for slots in dict.fromkeys(listed) if (slots, way) not in met]
        met.update((slots, way) for slots in fresh)
        made = (subject.bench.trial(replace(way, slots=slots, own={}), usual) for slots in fresh)
        return [trial for trial in made if len(trial.cases) > bool(way.unreached)]

    if subject.bench.code.language == "octave":
        yield trials(first, [first.slots])
        yield trials(first, [*conventions.carried_over(first, subject.siblings), *_with_a_row(subject, first)], False)
        yield [trial for way in ways[1:] for trial in trials(way, [way.slots])]
        return
    usual = conventions.usual(first)
    yield trials(first, usual[:1])
    calls = (replace(first, scene=scene) for scene in subject.scenes[:_MOST_CALLS] if scene.caller)
    for convention in (*map(conventions.as_seen, calls), *conventions.carried_over(first, subject.siblings), *usual):
        yield trials(first, [convention])
    for way in ways[1:]:
        yield trials(way, [*conventions.carried_over(way, subject.siblings), *conventions.usual(way)])
    is_likely = subject.by_name or first.sure or len(ways) <= _MOST_BINDINGS_MIXED
    if not (subject.tried and is_likely and subject.function.scored) or _is_wrong_in_any_shape(subject):
        return
    if subject.has_examples and not subject.definition.facts.computes:
        return
    if all((failed := trial.failure()) and failed[1].cause in ("undefined", "syntax") for trial in subject.tried):
        return  # no layout supplies a name
    if any(map(ranking.is_near, subject.tried)):
        return
    for way in ways[:_MOST_BINDINGS_MIXED]:
        yield trials(way, conventions.mixed(way), usual=False)
    for holder in _containers_in_evidence(subject):
        yield trials(first, conventions.held_in(first, holder), usual=False)


def _with_a_row(subject: Subject, way: CallAdapter) -> list[Convention]:
    """Octave has no flat vectors, but a program may be seen to keep one of its vectors as a row."""
    given = (each for scene in subject.seen_anywhere for each in scene.values.values())
    if not any(each.array.shape[:1] == (1,) for each in given) or not subject.has_examples:
        return []
    vectors = [kinds(subject.function)[slot.portion.argument] is Kind.VECTOR for slot in way.slots]
    return [
        tuple(replace(slot, shape="turned") if turn else slot for slot, turn in zip(way.slots, vectors, strict=True))
    ]


def _is_wrong_in_any_shape(subject: Subject) -> bool:
    """Whether one known mistake shows with columns and flat vectors alike, so that no layout is at fault."""
    first, *others = subject.tried
    mains = [outputs[0] for trial in subject.tried for _, outputs in trial.seen(trial.cases[:1])]
    alike = len(mains) > len(others) > 0 and all(first.agrees(main, mains[0]) for main in mains)
    return alike and subject.has_examples and ranking.is_recognised(first)


def _containers_in_evidence(subject: Subject) -> list[Holder]:
    """np.matrix makes * a matrix product, and a list makes [:] a copy: under either, a real mistake could pass.

    So they are tried only if the program hands such arrays to its functions, or this one refuses plain arrays for
    want of their methods.
    """
    given = (each for scene in subject.seen_anywhere for spot, each in scene.values.items() if spot[0] == "argument")
    held = {each.holder for each in given if each.array.size > 2}
    failures = (failed[1] for trial in subject.tried if trial.is_usual and (failed := trial.failure()))
    if any(failure.cause == "container" for failure in failures):
        held |= {"pandas", "list"}
    return [holder for holder in _CONTAINERS if holder in held]


def needs_other_call(subject: Subject, trial: Trial) -> bool:
    """Whether the author's own call, which we could not read or never saw, may be one with which it is right."""
    bench, failures = subject.bench, subject.watched.failures
    if calls := [scene for scene in subject.scenes if scene.caller and not scene.spoilt_arguments]:
        as_it_was = CallAdapter(subject.function, (), calls[0])
        return not trial.seen() and as_it_was.run(bench.session, trial.cases[:1], bench.limits)[0].failure is None
    holders = (seen.holder for scene in subject.scenes if scene.caller for seen in scene.values.values())
    if subject.function.meaning and "pandas" in holders and not trial.seen():
        return True  # it may go by labels that only the author's own tables have
    # The call may have been lost with a statement that failed here, and with it the sight of its containers.
    name = subject.definition.name
    is_lost = any(f.cause != "undefined" or name in bench.code.line(f.frames[0]) for f in failures if f.frames)
    # Or it may stand in a file beside this one, which is not run.
    beside = (text for (file, _), text in bench.code.texts.items() if file in bench.code.neighbours)
    is_lost |= any(name in text and re.search(r"\.(as)?mat(rix)?\(", text) for text in beside)
    if not is_lost or bench.code.language == "octave" or not (ways := bindings(subject)):
        return False
    held = (slots for holder in ("matrix", "list") for slots in conventions.held_in(ways[0], holder))
    unseen = [bench.trial(replace(ways[0], slots=slots), is_usual=False) for slots in held]
    return bool(unseen) and replace(subject, tried=[]).best([unseen], only_if_right=True).mainly_right()

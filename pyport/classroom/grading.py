"""Grade a class: the same judge as `check`, for each student, with everything written to one folder."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from pyport.checking import PathLike, settings
from pyport.classroom.downloads.opening import zip_stamp
from pyport.classroom.marking import Marker
from pyport.classroom.output.store import Store
from pyport.classroom.plan import Request, planned
from pyport.classroom.publishing import publish
from pyport.classroom.run import Run
from pyport.errors import PyportError
from pyport.preparation import with_answers
from pyport.report.summary import Grades
from pyport.sandbox.host import Sandbox
from pyport.sandbox.limits import Limits


def grade(
    source: PathLike,
    out: PathLike,
    *,
    exercise: PathLike | None = None,
    points: Mapping[str, float] | None = None,
    assignment: str | None = None,
    system: str | None = None,
    worksheet: PathLike | None = None,
    drop_absent: bool = False,
    late_penalty: str | float | None = None,
    due: str | date | None = None,
    jobs: int | None = None,
    python: PathLike | None = None,
    sandbox: str = "auto",
    trust: bool = False,
    seed: int | None = None,
    show_fix: bool = False,
    timeout: float = Limits.seconds,
    memory: int = Limits.megabytes,
) -> Grades:
    """Judge every hand-in in a folder or a bulk download, and write the gradebook and pages to `out`.

    Students who are in `out` already but not in `source` are kept, unless `drop_absent`.
    A score in `out`/decisions.csv replaces the check's. `late_penalty` is points, or text such as "10%/day".
    """
    if jobs is not None and jobs < 1:
        raise PyportError("jobs must be at least 1.")
    options = settings(python, trust, timeout, memory, source, out, exercise, worksheet, kind=sandbox)
    late = [None if each is None else str(each) for each in (late_penalty, due)]
    request = Request(
        Path(source), Path(out), exercise, seed, points, assignment, system, worksheet, drop_absent, *late
    )
    stamp = zip_stamp(request.source)  # before it is opened, in case it is replaced meanwhile
    with planned(request) as plan, Sandbox(options) as box:
        marker = Marker(with_answers(plan.exercise, box), show_fix)
        if marker.exercise.points != plan.exercise.points:
            raise PyportError(f"The parts of a script come from its run. First run `pyport record {exercise}`.")
        with Store(request.out) as store:
            plan.require_current(store)
            judged, checked = Run(marker, box, store, plan.before, stamp).everyone(plan.students, jobs)
            return publish(plan, judged, checked, store)

"""One function for each command. It calls the library, prints the result and gives the exit status."""

import signal
import sys
from pathlib import Path
from typing import Any

import pyport
from pyport.cli.terminal import say, say_json, warn
from pyport.errors import PyportError
from pyport.report.text import inert
from pyport.resources import IS_CHECKOUT
from pyport.result import Result
from pyport.sandbox.settings import NoConfinement, Settings

PASSED, FAILED, UNCHECKED, NO_CONFINEMENT, INTERRUPTED = 0, 1, 2, 3, 130


def parity(form: str) -> int:
    result = pyport.parity()
    say_json(result.to_json()) if form == "json" else say(result)
    return PASSED if result.passed else FAILED


def ex1(out: Path | None) -> int:
    from pyport.lesson import figures

    run = pyport.ex1()
    say(run)
    if out is None and not figures.can_show():
        warn("there is no screen to show the figures on; --out DIR saves them")
        return PASSED
    drawn = figures.ex1_figures(run)
    if out is None:
        figures.show()
    else:
        for name, figure in drawn.items():
            figures.save(figure, out / f"{name}.png")
        warn(f"saved {len(drawn)} figures in {out}")
    return PASSED


def fit(form: str, predict: list[list[float]], plot: str | None, **options: Any) -> int:
    fit = pyport.fit(**options)
    for note in fit.notes:
        warn(note)
    say_json(fit.to_json(predict)) if form == "json" else say(fit.describe(predict))
    if plot is not None:
        from pyport.lesson import figures

        figure = figures.fit_figure(fit)
        if not (plot or figures.can_show()):
            raise PyportError("There is no screen to show the figure on. --plot FILE.png saves it.")
        figures.save(figure, Path(plot)) if plot else figures.show()
    return PASSED


def check(form: str, html: Path | None, strict: bool, **options: Any) -> int:
    if options["show_hidden"] and form == "gradescope":
        raise PyportError("Gradescope's output goes to students, so it cannot be combined with --show-hidden.")
    return _report(pyport.check(draw=bool(html), **options), form, html, strict, options["explain"])


def compare(form: str, html: Path | None, strict: bool, **options: Any) -> int:
    from pyport.report.progress import Progress

    with Progress() as progress:
        result = pyport.compare(progress=progress, **options)
    return _report(result, form, html, strict, options["explain"])


def grade(**options: Any) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    grades = pyport.grade(**options)
    say(grades)
    for bad_row in grades.bad_rows:
        warn(bad_row)
    for theirs, ours in grades.kept:
        warn(f"{theirs} was edited or is not pyport's, so it was kept; the new one is {ours}")
    return PASSED


def confinement(sandbox: str) -> int:
    """No hand-in is read or run here, so none can sway the answer."""
    from pyport.sandbox.host import Sandbox

    try:
        with Sandbox(Settings(kind=sandbox)) as trial:
            trial.start()
    except NoConfinement as error:
        warn(error)
        return NO_CONFINEMENT
    say(f"Hand-ins are confined on this system. The sandbox is {trial.kind}.")
    return PASSED


def record(**options: Any) -> int:
    if not (options["exercise"] or IS_CHECKOUT):  # it would rewrite the installed package
        raise PyportError("Give the exercise's folder, as in `pyport record .`. ex1's answers are recorded already.")
    for file in pyport.record(**options):
        say(f"Wrote {file}")
    sys.stdout.flush()
    say(pyport.review(**options))
    return PASSED


def explain(code: str | None) -> int:
    from pyport.report.explaining import explanation, index

    say(explanation(code) if code else index())
    return PASSED


def handout(**options: Any) -> int:
    say(pyport.handout(**options))
    return PASSED


def install_octave(if_missing: bool) -> int:
    from pyport.bridge.locate import find_octave

    found = find_octave() if if_missing else None
    say(found.executable if found else pyport.install_octave())
    return PASSED


def install_wasm(**options: Any) -> int:
    say(pyport.install_wasm(**options))
    return PASSED


def _report(result: Result, form: str, html: Path | None, strict: bool, explain: bool) -> int:
    from pyport.report import gradescope, text

    if form == "text":
        say(text.render(result))
    else:
        say_json(result.to_json() if form == "json" else gradescope.render(result))
    if result.log and explain:
        print(inert("\n".join(result.log)), file=sys.stderr)
    if html:
        from pyport.files import write_atomically
        from pyport.report import pages

        write_atomically(html, pages.feedback(result).encode())
    if result.verdict == "unchecked":
        return UNCHECKED
    return PASSED if result.passed and not (strict and result.verdict == "equivalent") else FAILED

"""The `pyport` command: arguments in, calls out."""

import argparse
import atexit
import gc
import io
import json
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyport
from pyport.classroom import SYSTEMS
from pyport.errors import PyportError, PyportWarning
from pyport.report.text import inert
from pyport.result import Result
from pyport.sandbox.limits import Limits
from pyport.sandbox.settings import KINDS, NoConfinement, Settings
from pyport.values.tolerance import Tolerance

PASSED, FAILED, UNCHECKED, NO_CONFINEMENT, INTERRUPTED = 0, 1, 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours, and most of what it makes lasts to its end
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    while "--predict" in words[:-1]:  # argparse would take -1,2 for an option
        at = words.index("--predict")
        words[at : at + 2] = [f"--predict={words[at + 1]}"]
    options = vars(_parser().parse_args(words))
    run = options.pop("run")
    if "trust" in options:  # judging multiplies no large matrices, and idle BLAS threads slow the hand-in
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", PyportWarning)
            warnings.showwarning = lambda message, *_, **__: _warn(message)
            status = int(run(**options))
        sys.stdout.flush()  # a full disk shows only now
        return status
    except PyportError as error:
        _warn(error)
    except BrokenPipeError:
        sys.stdout = io.StringIO()  # or Python would try to flush it again on exit
    except OSError as error:
        _warn(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
        try:
            sys.stdout.flush()
        except OSError:
            sys.stdout = io.StringIO()
    except KeyboardInterrupt:
        _warn("stopped")
        return INTERRUPTED
    return UNCHECKED


def _say(text: object) -> None:
    print(inert(str(text)))


def _warn(text: object) -> None:
    print(f"pyport: {inert(str(text))}", file=sys.stderr)


def _say_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def _parity(form: str) -> int:
    result = pyport.parity()
    _say_json(result.to_json()) if form == "json" else _say(result)
    return PASSED if result.passed else FAILED


def _ex1(out: Path | None) -> int:
    from pyport.lesson import figures

    run = pyport.ex1()
    _say(run)
    if out is None and not figures.can_show():
        _warn("there is no screen to show the figures on; --out DIR saves them")
        return PASSED
    drawn = figures.ex1_figures(run)
    if out is None:
        figures.show()
    else:
        for name, figure in drawn.items():
            figures.save(figure, out / f"{name}.png")
        _warn(f"saved {len(drawn)} figures in {out}")
    return PASSED


def _fit(form: str, predict: list[list[float]], plot: str | None, **options: Any) -> int:
    fit = pyport.fit(**options)
    for note in fit.notes:
        _warn(note)
    _say_json(fit.to_json(predict)) if form == "json" else _say(fit.describe(predict))
    if plot is not None:
        from pyport.lesson import figures

        figure = figures.fit_figure(fit)
        if not (plot or figures.can_show()):
            raise PyportError("There is no screen to show the figure on. --plot FILE.png saves it.")
        figures.save(figure, Path(plot)) if plot else figures.show()
    return PASSED


def _report(result: Result, form: str, html: Path | None, strict: bool, explain: bool) -> int:
    from pyport.report import gradescope, text

    if form == "text":
        _say(text.render(result))
    else:
        _say_json(result.to_json() if form == "json" else gradescope.render(result))
    if result.log and explain:
        print(inert("\n".join(result.log)), file=sys.stderr)
    if html:
        from pyport.files import write_atomically
        from pyport.report import pages

        write_atomically(html, pages.feedback(result).encode())
    if result.verdict == "unchecked":
        return UNCHECKED
    return PASSED if result.passed and not (strict and result.verdict == "equivalent") else FAILED


def _check(form: str, html: Path | None, strict: bool, **options: Any) -> int:
    if options["show_hidden"] and form == "gradescope":
        raise PyportError("Gradescope's output goes to students, so it cannot be combined with --show-hidden.")
    return _report(pyport.check(draw=bool(html), **options), form, html, strict, options["explain"])


def _compare(form: str, html: Path | None, strict: bool, **options: Any) -> int:
    from pyport.report.progress import Progress

    with Progress() as progress:
        result = pyport.compare(progress=progress, **options)
    return _report(result, form, html, strict, options["explain"])


def _grade(**options: Any) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    grades = pyport.grade(**options)
    _say(grades)
    for bad_row in grades.bad_rows:
        _warn(bad_row)
    for theirs, ours in grades.kept:
        _warn(f"{theirs} was edited or is not pyport's, so it was kept; the new one is {ours}")
    return PASSED


def _confinement(sandbox: str) -> int:
    """No hand-in is read or run here, so none can sway the answer."""
    from pyport.sandbox.host import Sandbox

    try:
        with Sandbox(Settings(kind=sandbox)) as trial:
            trial.start()
    except NoConfinement as error:
        _warn(error)
        return NO_CONFINEMENT
    _say(f"Hand-ins are confined on this system. The sandbox is {trial.kind}.")
    return PASSED


def _record(**options: Any) -> int:
    for file in pyport.record(**options):
        _say(f"Wrote {file}")
    sys.stdout.flush()
    _say(pyport.review(**options))
    return PASSED


def _explain(code: str | None) -> int:
    from pyport.report.explaining import explanation, index

    _say(explanation(code) if code else index())
    return PASSED


def _handout(**options: Any) -> int:
    _say(pyport.handout(**options))
    return PASSED


def _install_octave(if_missing: bool) -> int:
    from pyport.bridge.locate import find_octave

    found = find_octave() if if_missing else None
    _say(found.executable if found else pyport.install_octave())
    return PASSED


def _install_wasm(**options: Any) -> int:
    _say(pyport.install_wasm(**options))
    return PASSED


def _numbers(text: str) -> list[float]:
    try:
        return [float(number) for number in text.replace(",", " ").split()]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of numbers, such as 1650,3") from None


def _points(text: str) -> dict[str, float]:
    try:
        return {name.strip(): float(amount) for name, amount in (part.split("=") for part in text.split(","))}
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form cost=4,theta=4,history=2") from None


def _page(text: str) -> Path:
    if Path(text).suffix.lower() not in (".html", ".htm"):  # `--html ex1.py` must not replace a hand-in
        raise argparse.ArgumentTypeError(f"{text!r} does not end in .html")
    return Path(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pyport",
        description="Check Python ports of Octave exercises against Octave.",
        epilog="Exit status: 0 passed or done, 1 did not pass, 2 could not be checked or a wrong call.",
    )
    parser.add_argument("--version", action="version", version=f"pyport {pyport.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, summary: str, *groups: Any) -> Any:
        subparser = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        subparser.set_defaults(run=run)
        for group in groups:
            group(subparser.add_argument)
        return subparser.add_argument

    add = command("check", _check, "judge one hand-in", _exercise_options, _result_options, _sandbox_options)
    add("path", metavar="PATH", help="a .py, .ipynb or .m file, a folder or a zip")
    add("--show-hidden", action="store_true", help="show hidden cases and withheld originals: not for students")

    add = command("handout", _handout, "write the folder that students get", _trust_options)
    add("--exercise", metavar="DIR", help="an exercise folder (default: ex1)")
    add("--out", required=True, metavar="DIR", help="a new or an empty folder, or an earlier handout")
    add("--no-reference", dest="reference", action="store_false", help="withhold the .m files, in feedback too")

    add = command("grade", _grade, "judge a whole class", _exercise_options, _sandbox_options)
    add("source", metavar="SOURCE", help="a bulk download, or a folder with a file or folder for each student")
    add("--out", required=True, metavar="DIR", help="where the gradebook and the pages go")
    add("--assignment", metavar="NAME", help="the assignment's name in Canvas")
    add("--system", choices=SYSTEMS, metavar="NAME", help="how to read the names, if in doubt: %(choices)s")
    add("--worksheet", metavar="FILE", help="Moodle's offline grading worksheet, to fill in as moodle-import.csv")
    add("--drop-absent", action="store_true", help="drop the students in DIR who are not in SOURCE")
    add("--late-penalty", metavar="COST", help="points or a share of the maximum, once or daily: 2, 20%%, 10%%/day")
    add("--due", metavar="TIME", help='the deadline, where the download has times: "2026-10-01 23:59"')
    add("--jobs", type=int, metavar="N", help="hand-ins at a time (default: by the number of cores)")

    add = command(
        "compare", _compare, "judge the translation of any Octave script or function", _result_options, _sandbox_options
    )
    add("reference", metavar="REFERENCE.m", help="a script, with its functions and data beside it, or a function")
    add("port", metavar="PORT", help="a .py or .ipynb file, or a folder")
    add(
        "--call",
        dest="calls",
        action="append",
        default=[],
        metavar="EXPR",
        help="a call of the function, in Octave; repeatable (default: from its tests, a script or the port's own run)",
    )
    add("--setup", default="", metavar="CODE", help="Octave statements to run first, such as loading data")
    add("--rtol", type=float, default=Tolerance.rtol, help="relative tolerance (default: %(default)s)")
    add("--atol", type=float, default=Tolerance.atol, help="absolute tolerance (default: 1e-12, less for small values)")

    add = command("explain", _explain, "say what a finding's code means, with the guide's section on it")
    add("code", nargs="?", metavar="CODE", help="a finding's code or a section of the guide (default: list them)")

    command("parity", _parity, "show pyport's own port against Octave", _json_option)

    add = command("ex1", _ex1, "run the exercise, with its figures")
    add("--out", type=Path, metavar="DIR", help="save the figures here instead of showing them")

    add = command("fit", _fit, "fit a linear model to your own table", _json_option)
    add("path", metavar="FILE")
    add("--target", metavar="COLUMN", help="the name or number of y (default: the last column)")
    add(
        "--predict",
        type=_numbers,
        action="append",
        default=[],
        metavar="X,...",
        help="one example; repeatable",
    )
    add("--plot", nargs="?", const="", metavar="IMAGE", help="show a figure, or save it")
    add("--alpha", type=float, help="use gradient descent with this learning rate")
    add("--iters", type=int, metavar="N", help="use gradient descent for this many steps (default: 1500)")
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal mark, where the file leaves it in doubt",
    )

    add = command("record", _record, "record Octave's answers, so that checking needs no Octave", _trust_options)
    add("exercise", nargs="?", metavar="DIR", help="an exercise folder (default: pyport's own ex1)")

    command("confinement", _confinement, "say whether hand-ins can be confined here; exit with 3 if not", _kind_option)

    add = command("install-octave", _install_octave, "install a private Octave (about 2 GB), without root")
    add("--if-missing", action="store_true", help="only if no Octave is found")

    add = command("install-wasm", _install_wasm, "install the WebAssembly sandbox, for macOS, Windows and older Linux")
    add("--numpy-only", action="store_true", help="leave out pandas and SciPy")
    add("--packages-from", metavar="URL", help="take pandas and SciPy from this copy of Pyodide's distribution")
    return parser


def _json_option(add: Any) -> None:
    add("--json", dest="form", action="store_const", const="json", default="text", help="print JSON")


def _result_options(add: Any) -> None:
    _json_option(add)
    add("--format", dest="form", choices=("text", "json", "gradescope"), default="text", help="what to print")
    add("--html", type=_page, metavar="FILE", help="also write a page with the findings beside the code")
    add("--explain", action="store_true", help="also print what was run, seen and tried, to standard error")
    add("--strict", action="store_true", help="exit with 1 unless the verdict is faithful")


def _exercise_options(add: Any) -> None:
    add("--exercise", metavar="DIR", help="an exercise folder (default: ex1)")
    add("--points", type=_points, metavar="PART=N,...", help="default for ex1: cost=0.4,theta=0.4,history=0.2")
    add("--show-fix", action="store_true", help="also show the edit that proves a mistake, which gives the answer away")
    add("--seed", type=int, metavar="N", help="draw fresh cases; needs Octave")


def _trust_options(add: Any) -> None:
    add("--trust", action="store_true", help="run unconfined: only for your own code, or in a container")
    add(
        "--timeout",
        type=float,
        default=Limits.seconds,
        metavar="S",
        help="CPU seconds a call (default: %(default)s)",
    )


def _kind_option(add: Any) -> None:
    add("--sandbox", choices=KINDS, default="auto", help="default: auto, which is native if it can be, or else wasm")


def _sandbox_options(add: Any) -> None:
    _kind_option(add)
    add("--python", metavar="PATH", help="the Python that runs hand-ins; it needs NumPy, but not pyport")
    _trust_options(add)
    add(
        "--memory",
        type=int,
        default=Limits.megabytes,
        metavar="MB",
        help="memory limit (default: %(default)s)",
    )

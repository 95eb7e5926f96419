"""The commands, and the arguments that each one takes."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyport
from pyport.classroom import SYSTEMS
from pyport.cli import commands, options
from pyport.cli.options import Add
from pyport.values.tolerance import Tolerance

# Given a command's function, its summary and its shared options, it adds the command.
_NewCommand = Callable[..., Add]


def parse(words: Sequence[str]) -> dict[str, Any]:
    """The command's function under "run", and its arguments by name."""
    words = list(words)
    while "--predict" in words[:-1]:  # argparse would take -1,2 for an option
        at = words.index("--predict")
        words[at : at + 2] = [f"--predict={words[at + 1]}"]
    whole = parser()
    if not words:
        whole.exit(commands.UNCHECKED, whole.format_help())
    return vars(whole.parse_args(words))


def parser() -> argparse.ArgumentParser:
    whole = argparse.ArgumentParser(
        prog="pyport",
        description="Check Python ports of Octave exercises against Octave. `pyport COMMAND --help` lists the options.",
        epilog="Exit status: 0 passed or done, 1 did not pass, 2 could not be checked or a wrong call.",
    )
    whole.add_argument("--version", action="version", version=f"pyport {pyport.__version__}")
    command = partial(_new_command, whole.add_subparsers(title="commands", required=True, metavar="COMMAND"))
    for add_commands in (_for_learners, _for_assistants, _for_the_port, _for_setting_up):
        add_commands(command)
    return whole


def _new_command(subparsers: Any, run: Callable[..., int], summary: str, *shared: Callable[[Add], None]) -> Add:
    name, description = run.__name__.replace("_", "-"), f"{summary[0].upper()}{summary[1:]}."
    subparser: argparse.ArgumentParser = subparsers.add_parser(name, help=summary, description=description)
    subparser.set_defaults(run=run)
    for add_options in shared:
        add_options(subparser.add_argument)
    return subparser.add_argument


def _for_learners(command: _NewCommand) -> None:
    add = command(commands.check, "judge one hand-in", options.for_scoring, options.for_result, options.for_handins)
    add("path", metavar="PATH", help="a .py, .ipynb or .m file, a folder or a zip")
    add("--show-hidden", action="store_true", help="show hidden cases and withheld originals: not for students")

    summary = "judge the translation of any Octave script or function"
    add = command(commands.compare, summary, options.for_result, options.for_handins)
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

    add = command(commands.explain, "say what a finding's code means")
    add("code", nargs="?", metavar="CODE", help="a finding's code, a verdict or a guide's section (default: list them)")


def _for_assistants(command: _NewCommand) -> None:
    add = command(commands.record, "record Octave's answers, so that checking needs no Octave", options.for_running)
    add(
        "exercise", nargs="?", metavar="DIR", help="an exercise folder (in a checkout, the default is pyport's own ex1)"
    )

    add = command(commands.handout, "write the folder that students get", options.for_exercise, options.for_running)
    add("--out", required=True, metavar="DIR", help="a new or an empty folder, or an earlier handout")
    add("--no-reference", dest="reference", action="store_false", help="withhold the .m files, in feedback too")

    add = command(commands.grade, "judge a whole class", options.for_scoring, options.for_handins)
    add("source", metavar="SOURCE", help="a bulk download, or a folder with a file or folder for each student")
    add("--out", required=True, metavar="DIR", help="where the gradebook and the pages go")
    add("--assignment", metavar="NAME", help="the assignment's name in Canvas")
    add("--system", choices=SYSTEMS, metavar="NAME", help="how to read the names, if in doubt: %(choices)s")
    add("--worksheet", metavar="FILE", help="Moodle's offline grading worksheet, to fill in as moodle-import.csv")
    add("--drop-absent", action="store_true", help="drop the students in DIR who are not in SOURCE")
    add("--late-penalty", metavar="COST", help="points or a share of the maximum, once or daily: 2, 20%%, 10%%/day")
    add("--due", metavar="TIME", help='the deadline, where the download has times: "2026-10-01 23:59"')
    add("--jobs", type=int, metavar="N", help="hand-ins at a time (default: by the number of cores)")


def _for_the_port(command: _NewCommand) -> None:
    command(commands.parity, "show pyport's own port against Octave", options.for_json)

    add = command(commands.ex1, "run the exercise, with its figures")
    add("--out", type=Path, metavar="DIR", help="save the figures here instead of showing them")

    add = command(commands.fit, "fit a linear model to your own table", options.for_json)
    add("path", metavar="FILE", help="a table of numbers as text, such as a CSV file")
    add("--target", metavar="COLUMN", help="the name or number of y (default: the last column)")
    add("--predict", type=options.numbers, action="append", default=[], metavar="X,...", help="one example; repeatable")
    add("--plot", nargs="?", const="", metavar="IMAGE", help="show a figure, or save it")
    add("--alpha", type=float, help="use gradient descent with this learning rate")
    add("--iters", type=int, metavar="N", help="use gradient descent for this many steps (default: 1500)")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, where the file leaves it in doubt")


def _for_setting_up(command: _NewCommand) -> None:
    command(commands.confinement, "say whether hand-ins can be confined here; exit with 3 if not", options.for_sandbox)

    add = command(commands.install_octave, "install a private Octave (about 2 GB), without root")
    add("--if-missing", action="store_true", help="only if no Octave is found")

    add = command(commands.install_wasm, "install the WebAssembly sandbox, for macOS, Windows and older Linux")
    add("--numpy-only", action="store_true", help="leave out pandas and SciPy")
    add("--packages-from", metavar="URL", help="take pandas and SciPy from this copy of Pyodide's distribution")

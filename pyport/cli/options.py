"""The options that several commands share, and the readers of options' values."""

import argparse
from collections.abc import Callable
from pathlib import Path

from pyport.sandbox.limits import Limits
from pyport.sandbox.settings import KINDS

Add = Callable[..., object]  # a parser's add_argument


def for_json(add: Add) -> None:
    add("--json", dest="form", action="store_const", const="json", default="text", help="print JSON")


def for_result(add: Add) -> None:
    for_json(add)
    add("--format", dest="form", choices=("text", "json", "gradescope"), default="text", help="what to print")
    add("--html", type=_page, metavar="FILE", help="also write a page with the findings beside the code")
    add("--explain", action="store_true", help="also print what was run, seen and tried, to standard error")
    add("--strict", action="store_true", help="exit with 1 unless the verdict is faithful")


def for_exercise(add: Add) -> None:
    add("--exercise", metavar="DIR", help="an exercise folder (default: ex1)")


def for_scoring(add: Add) -> None:
    for_exercise(add)
    add("--points", type=_points, metavar="PART=N,...", help="default for ex1: cost=0.4,theta=0.4,history=0.2")
    add("--show-fix", action="store_true", help="also show the edit that proves a mistake, which gives the answer away")
    add("--seed", type=int, metavar="N", help="draw fresh cases; needs Octave")


def for_running(add: Add) -> None:
    add("--trust", action="store_true", help="run unconfined: only for your own code, or in a container")
    add("--timeout", type=float, default=Limits.seconds, metavar="S", help="CPU seconds a call (default: %(default)s)")


def for_sandbox(add: Add) -> None:
    add("--sandbox", choices=KINDS, default="auto", help="default: auto, which is native if it can be, or else wasm")


def for_handins(add: Add) -> None:
    for_sandbox(add)
    add("--python", metavar="PATH", help="the Python that runs hand-ins; it needs NumPy, but not pyport")
    for_running(add)
    add("--memory", type=int, default=Limits.megabytes, metavar="MB", help="memory limit (default: %(default)s)")


def numbers(text: str) -> list[float]:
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

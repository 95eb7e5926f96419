"""Word the requests that bridge/m/pyport_probe.m answers, and read its replies."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pyport.bridge import mfile, protocol
from pyport.errors import PyportError
from pyport.exercise import answers
from pyport.exercise.model import Exercise, Function
from pyport.values.cases import Case
from pyport.values.meaning import Block

OPTIMISERS = frozenset({"fminunc", "fminsearch", "fminbnd", "fmincg", "sqp", "fsolve", "fzero"})
DECOMPOSITIONS = frozenset({"eig", "svd"})
# A run's mode is "plain", or else:
#   "up", "down"     the arguments are changed in their last digits; with "up all", arrays of whole numbers too
#   "flipped"        eig and svd give each vector the other sign; with "first flipped", only the first
#   "moved"          each optimiser's result is a little off
#   "further"        each optimiser goes on to the end; with "elsewhere", from another start
#   "beside ..."     one limit is moved by its last digit, as examining/thresholds.py has marked it
Mode = str
_OWN = "pyport_own_"


class Run(NamedTuple):
    outputs: tuple[Any, ...]
    blocks: dict[int, tuple[Block, ...]]
    decompositions: int


def names_in(sources: Mapping[str, str]) -> set[str]:
    return {name for source in sources.values() for name in re.findall(r"\w+", mfile.without_comments(source))}


def watched(sources: Mapping[str, str]) -> dict[str, str]:
    """The sources, with a stand-in for each function of interest that they use."""
    used, staged = names_in(sources), dict(sources)
    calls = {name: f"'{name}', varargin{{:}}" for name in used & {"reshape", *DECOMPOSITIONS} - set(sources)}
    for name in used & OPTIMISERS:
        if name in sources:  # the course brings its own fmincg
            staged[_OWN + name] = sources[name]
        optimiser = f"@{_OWN}{name}" if name in sources else f"pyport_outside('{name}')"
        calls[name] = f"'optimise', '{name}', {optimiser}, varargin"
    template = "function varargout = {}(varargin)\n[varargout{{1:max(nargout, 1)}}] = pyport_probe({});\nend\n"
    return staged | {name: template.format(name, call) for name, call in calls.items()}


def opening(exercise: Exercise) -> str:
    return f"{answers.seeding(0)}\n{protocol.guarded(exercise.setup)}"


def giving(arguments: Sequence[Any]) -> str:
    """Sets the arguments of the requests that follow."""
    return f"pyport_args = {protocol.literal(tuple(arguments))};"


def request(function: Function, mode: Mode, more: str = "") -> str:
    arguments = f"pyport_list('run', @{function.name}, {len(function.outputs)}, pyport_args, '{mode}'{more})"
    return protocol.call("@pyport_probe", 2, arguments)


def read(reply: str) -> Run | None:
    """None if the original failed."""
    try:
        outputs, (table, decompositions) = protocol.outputs(reply)
    except (PyportError, ValueError):
        return None
    blocks: dict[int, tuple[Block, ...]] = {}
    for k, start, rows, columns in table.astype(int).tolist():
        if min(rows, columns) > 1:
            blocks[k] = (*blocks.get(k, ()), (start, rows, columns))
    return Run(tuple(outputs), blocks, int(decompositions.item()))


def objectives(
    exercise: Exercise, function: Function, work: Sequence[tuple[Case, tuple[Any, ...]]], engine: answers.Engine
) -> list[list[Any]]:
    """For each case and output, rows of the objective: at the start, at Octave's result, and at another's.

    An output that is not simply the result of optimisers has no rows.
    """
    code = [opening(exercise)]
    for case, others in work:
        code += [giving(case.arguments), request(function, "plain", f", {protocol.literal(others)}")]
    replies = answers.remembered(engine, watched(exercise.sources), exercise.data, "\n".join(code))
    return [list(protocol.outputs(reply)[0]) for reply in replies]

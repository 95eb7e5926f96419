"""Trace a function in this process, and the original in a live session. Both are the caller's own code."""

import ast
import copy
import inspect
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pyport.bridge import mfile, protocol
from pyport.exercise.answers import Engine
from pyport.guest import wire
from pyport.guest.tracing import Tracer
from pyport.result import Place
from pyport.tracing import octave, python
from pyport.tracing.plan import ORIGINAL
from pyport.tracing.steps import Trace, read_trace
from pyport.tracing.twins import Stock


def original_stock(engine: Engine, sources: Mapping[str, str], name: str, arguments: str) -> Stock:
    """`arguments` is an Octave expression for a cell of them."""
    plan = octave.plan({f"{each}.m": source for each, source in mfile.needed(sources, [name]).items()})
    signature = mfile.signature(sources[name])
    call = protocol.call(f"@{name}", len(signature.outputs) if signature else 1, arguments)
    record = engine(sources, {}, octave.traced_call(plan, ORIGINAL, call))[-1]
    return Stock(read_trace(plan, protocol.outputs(record)))


def traced(port: Callable[..., Any], source: str, arguments: Sequence[Any]) -> tuple[Trace, list[Place]]:
    """The trace of a call and, if it raises an error, the lines that were under way. `source` is its whole file."""
    file = inspect.unwrap(port).__code__.co_filename
    plan = python.plan([(Place(file), node) for node in ast.parse(source).body])
    given, frames = copy.deepcopy(arguments), []
    tracer = Tracer(python.described(plan, {(file, None): file}))
    try:
        with tracer:
            port(*given)
    except Exception as error:
        steps = traceback.walk_tb(error.__traceback__)
        frames = [Place(file, None, line) for frame, line in steps if frame.f_code.co_filename == file]
    return read_trace(plan, wire.unpack(tracer.record())), frames

"""Run a script once in a confined Octave, unchanged and headless. bridge/m/pyport_watch.m reports from inside."""

import json
import re
from collections.abc import Callable

import numpy as np

from pyport.bridge import mfile, protocol
from pyport.bridge.statements import Block
from pyport.exercise.answers import seeding
from pyport.exercise.model import Exercise
from pyport.guest import narrating, wire
from pyport.running.ending import failure_of, untrusted
from pyport.running.octave import process, stand_ins
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended, Job
from pyport.scripts import cases, octave_flow
from pyport.scripts.transcript import STAGED, Transcript
from pyport.tracing import octave as tracing

_LIMITS = {
    "calls": 8,  # of one function
    "fresh": 3,  # of them from one top-level statement, so that later statements have their turn
    "looks": 30,  # at one function during one statement
    "large": 2,  # calls of one function with large arguments
    "shared": 10_000,  # numbers, above which an array is large
    "bytes": 200 * 10**6,  # of all the large arrays
    "piece": 100_000,
    "whole": narrating.WHOLE,
    "sample": narrating.SAMPLE,
}
_LONGEST_LINE = 64 * 2**20
_SETS_ANYTHING = {"load", "eval", "run", "source"}


def record(exercise: Exercise, sandbox: Sandbox, progress: Callable[[str], object]) -> Transcript:
    script = exercise.script
    assert script
    statements = octave_flow.statements(script, exercise.sources)
    functions = cases.worth_watching(exercise)
    scripts = {name for name, text in exercise.sources.items() if mfile.signature(text) is None}
    steps = ";".join(
        f"{each.place.line},{protocol.literal(tuple(sorted(each.sets)))},"
        f"{int(bool(each.reads & (_SETS_ANYTHING | scripts)))}"
        for each in statements
    )
    watched = ";".join(_described(name, exercise.sources[name]) for name in functions)
    limits = ",".join(f"'{name}',{count}" for name, count in _LIMITS.items())
    breakpoints = "".join(
        f"try, pyport_line = dbstop('in','{STAGED}','at','{each.place.line}','if','pyport_watch(\"at\", {k})'); end, "
        for k, each in enumerate(statements, 1)
    )
    code = (
        f"{stand_ins.KEEP_REAL} addpath([pwd '/pyport_stand_ins']); addpath([pwd '/pyport_sources']); "
        f"dup2(stderr, stdout); pyport_reply(['{{\"version\":\"' version '\"}}']); "
        f"pyport_watch('start', {{{steps}}}, {{{{{watched}}}, struct({limits})}}); {breakpoints} {seeding(0)} "
        f"try, eval({protocol.quote(exercise.setup)}); {STAGED}; "
        "catch pyport_e, pyport_reply(pyport_failure(pyport_e)); end, "
        f"eval('pyport_watch(\"at\", {len(statements) + 1});'); pyport_reply('{{}}');"
    )
    transcript = Transcript([each.place.line or 0 for each in statements], functions)

    def on_statement(number: int) -> None:
        for line in transcript.lines[number - 1 : number]:
            progress(f"Octave is at {script.file}, line {line} of {transcript.lines[-1]}")

    try:
        job = process.start(sandbox, {**exercise.data, **_staged(exercise)})
        job.send(code.encode())
        job.allow(sandbox.settings.limits.seconds_in_all)
        _listen(job, transcript, on_statement)
    except Ended as ended:
        failure = failure_of(sandbox, ended)
        transcript.ended = failure.text or "it took too long; --timeout gives it more time"
    finally:
        sandbox.finish()
    return transcript


def _staged(exercise: Exercise) -> dict[str, bytes]:
    assert exercise.script
    sources = {**exercise.sources, STAGED: exercise.script.source}
    words = {word for text in sources.values() for word in re.findall(r"\w+", text)} - set(sources)
    files = {f"pyport_stand_ins/{name}.m": text for name, text in stand_ins.headless(words).items()}
    files |= {f"pyport_sources/{name}.m": text for name, text in sources.items() if re.fullmatch(r"\w+", name)}
    return {name: text.encode() for name, text in files.items()}


def _described(name: str, source: str) -> str:
    """A function's row in the plan: where it begins and returns, and what it takes and gives."""
    block = mfile.functions(source)[0]
    signature, first = mfile.signature_of(block), block.body[0]
    plan = tracing.plan({name: source})
    exits = [line.place.line for line in plan if line.kind == "return" and line.function == 0]
    # A breakpoint on a `while` cannot tell a call from a pass. Such a function is called again afterwards.
    if first.line in exits or (isinstance(first, Block) and first.keyword in ("while", "do")):
        exits = []
    names = (protocol.literal(each) for each in (signature.parameters, signature.outputs))
    return f"{protocol.quote(name)},{first.line},{exits},{','.join(names)}"


def _listen(job: Job, transcript: Transcript, on_statement: Callable[[int], None]) -> None:
    printed, filled = "", 0
    while True:
        line = job.receive(_LONGEST_LINE).decode(errors="replace")
        if not line.startswith(protocol.MARK):
            printed += line[: max(narrating.MOST_PRINTED - len(printed), 0)]
            continue
        printed = printed.removesuffix("\n")  # every reply begins with one
        with untrusted():
            reply = json.loads(line.removeprefix(protocol.MARK))
            if not reply:
                return
            if "piece" in reply:
                piece, name = wire.unpack(reply["piece"]).ravel(), str(reply["shared"])
                if name not in transcript.shared:
                    transcript.shared[name], filled = np.empty(reply["shape"], piece.dtype, order="F"), 0
                # Octave makes a complex piece real if it can.
                whole = transcript.shared[name]
                whole = transcript.shared[name] = whole.astype(np.result_type(whole, piece), order="F", copy=False)
                whole.reshape(-1, order="F")[filled : filled + piece.size] = piece
                filled += piece.size
                continue
            if "at" in reply:
                reply["printed"], printed = printed, ""
                on_statement(reply["at"])
            transcript.replies.append(reply)

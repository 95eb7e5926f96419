"""Octave's errors, as failures with a cause."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath

from pyport.bridge.protocol import OctaveError
from pyport.handin.octave_source import stem_of
from pyport.result import Place
from pyport.running.model import Cause, Failure
from pyport.running.octave.program import Program

_CAUSES: dict[str, Cause] = {
    "Octave:out-of-memory": "memory",
    "Octave:bad-alloc": "memory",
    "Octave:nonconformant-args": "misfit",
    "Octave:index-out-of-bounds": "misfit",
    "Octave:bad-index": "misfit",
    "pyport:blocked": "blocked",
    "pyport:outdated": "outdated",
}
# These have no identifier.
_MISFIT = r"dimensions? mismatch|nonconformant|out of bound|must be a square|only square matrix|can't reshape"
# Parts of a message that speak of our version of the code.
_OURS = r"\S*pyport_files\d+[/\\]private[/\\]|pyport_function_| near line \d+, column \d+"
# MATLAB has these, and plain Octave does not.
_ELSEWHERE = {"readtable", "table", "table2array", "array2table", "xlsread", "fitlm", "regress", "normalize", "syms"}


def places(program: Program, frames: Sequence[tuple[str, int]]) -> list[Place]:
    """The hand-in's own among Octave's frames, outermost first."""
    staged = [(PurePath(file), line) for file, line in reversed(frames) if line > 0]
    own = [(path.stem, line) for path, line in staged if path.parent.name == "private"]
    return [Place(program.origins[name], None, line) for name, line in own if name in program.origins]


def failure_from(error: OctaveError, program: Program, outer: Sequence[Place] = ()) -> Failure:
    text = str(error)[:1000]
    frames = [*outer, *places(program, error.frames)]
    cause, name = _CAUSES.get(error.identifier, "raised"), ""
    quoted = re.match(r"'(.+?)' (?:undefined|cannot)", text)
    if error.identifier == "pyport:stop":
        cause, text = "ended", "it ended the process"
    elif error.identifier in ("Octave:parse-error", "Octave:syntax-error") or text.startswith("parse error"):
        where = re.search(r"line (\d{1,9})\b.*? file '?(.*\.m)\b", text)
        frames += places(program, [(where[2], int(where[1]))] if where else [])
        # What follows the reason is our own version of the line.
        reason = " ".join(text.partition("\n")[2].partition(">>>")[0].split())
        cause, text = "syntax", f"parse error: {reason or 'syntax error'}"
    elif quoted and cause == "blocked":
        name = quoted[1]
    elif quoted and error.identifier == "Octave:undefined-function":
        name = quoted[1]
        cause = "absent" if _is_absent(name, program) else "undefined"
    elif cause == "raised" and re.search(_MISFIT, text):
        cause = "misfit"
    return Failure(cause, re.sub(_OURS, "", text), tuple(frames[-6:]), name)


def _is_absent(name: str, program: Program) -> bool:
    """Whether the author may well have had a function of this name."""
    code = program.outline.code
    if any(name in source.variables for source in program.sources):
        return False
    # Classes are not staged, and Octave's library cannot reach a staged function whose name it is given as a string.
    classes = [stem_of(source.file) for source in program.outline.sources.values() if source.is_class]
    if name in (*code.left_beside, *classes, *program.named):
        return True
    statements = [[token.text for token in each.tokens] for source in program.sources for each in source.statements]
    pairs = {pair for texts in statements for pair in pairwise(texts)}
    is_called = (name, "(") in pairs or ("@", name) in pairs or any(texts[0] == name for texts in statements)
    return is_called and (len(code.texts) == 1 or "pkg" in program.mentions or name in _ELSEWHERE)

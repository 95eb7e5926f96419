"""What we say to Octave and how we read its replies, through oct2py or in the sandbox."""

import base64
import json
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pyport.errors import PyportError
from pyport.guest.wire import Cell, Handle, unpack

MARK = "@pyport "
TIME_LIMIT = "limit "  # begins the reply that `within` makes
_HELPERS = Path(__file__).parent / "m"
# Calls that draw or wait for a person do nothing instead.
_SILENCED = """axis bar box cla clc clf close colorbar colormap contour contourf drawnow figure gca gcf grid hist
hold image imagesc input kbhit keyboard legend line loglog mesh more pause plot plot3 print saveas scatter
semilogx semilogy set subplot surf text title view waitforbuttonpress xlabel xlim ylabel ylim zlabel"""
SILENT = {
    name: f"function varargout = {name}(varargin)\nvarargout = cell(1, nargout);\nend\n" for name in _SILENCED.split()
}
_CLASSES = {"float64": "double", "float32": "single"}


class OctaveError(PyportError):
    """Octave code raised an error."""

    def __init__(self, message: str, identifier: str = "", frames: Sequence[tuple[str, int]] = ()) -> None:
        super().__init__(message)
        self.identifier = identifier
        self.frames = frames  # (path of the staged file, line), innermost first


@dataclass(frozen=True)
class Scope:
    """Staged .m files, which only code run through the function `name` can see."""

    name: str
    folder: Path

    @classmethod
    def numbered(cls, parent: Path, number: int) -> "Scope":
        return cls(f"pyport_scope{number}", parent / f"pyport_files{number}")

    @property
    def source(self) -> str:
        return f"function {self.name}(pyport_code, pyport_args)\neval(pyport_code);\nend\n"

    @property
    def opening(self) -> str:
        return f"addpath({quote(str(self.folder))});"

    def run(self, code: str) -> str:
        return f"{self.name}({quote(code)}, {{}});"


def prepare(folder: Path) -> str:
    """Put our helpers in a folder, and return the statements that begin a session."""
    shutil.copytree(_HELPERS, folder / "pyport_helpers", copy_function=shutil.copyfile)
    dumps = "".join(f"{cause}_dumps_octave_core(false);" for cause in ("crash", "sighup", "sigterm"))
    return (
        f"{dumps} warning('off', 'all'); missing_function_hook(''); addpath({quote(str(folder / 'pyport_helpers'))});"
    )


def stage(folder: Path, number: int, sources: Mapping[str, str]) -> Scope:
    """Write sources into a private/ folder, so that a learner's sum.m shadows nothing of ours."""
    scope = Scope.numbered(folder, number)
    private = scope.folder / "private"
    private.mkdir(parents=True)
    (scope.folder / f"{scope.name}.m").write_text(scope.source)
    for name, source in {**SILENT, **sources}.items():
        if re.fullmatch(r"\w+", name, re.ASCII):
            (private / f"{name}.m").write_text(source, encoding="utf-8")
    return scope


def call(function: str, nout: int, arguments: str = "pyport_args") -> str:
    """The statement that replies with a call's outputs."""
    return f"pyport_reply(pyport_try({function}, {nout}, {arguments}));"


def guarded(code: str) -> str:
    """Code that replies with its error, if it has one, and stops there."""
    return f"try, eval({quote(code)}); catch pyport_e, pyport_reply(pyport_failure(pyport_e)); return; end\n"


def within(seconds: float) -> str:
    """Put this before code that may never end. All that follows shares about so many CPU seconds."""
    return f"pyport_reply('{TIME_LIMIT}{seconds}');"


def outputs(reply: str, names: Sequence[str] = ()) -> list[Any]:
    """The outputs in a reply. An error in it is raised as OctaveError."""
    packed = json.loads(reply.removeprefix(MARK))
    if "error" in packed:
        message, identifier, files, lines = unpack(packed["error"])
        frames = [(str(file), int(line)) for file, line in zip(files, lines.ravel(), strict=True)]
        raise OctaveError(str(message), str(identifier), frames)
    values = list(unpack(packed["outputs"]))
    for position, (name, value) in enumerate(zip(names, values, strict=False)):
        # Octave 7 answers for an unset output J with the function J, the imaginary unit.
        if name in ("i", "j", "I", "J") and isinstance(value, np.ndarray) and value.tolist() == [[1j]]:
            return values[:position]
    return values


def quote(text: str) -> str:
    """An ASCII string literal on one line."""
    plain = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in text.encode())
    return '"' + "".join(plain) + '"'


def as_array(value: Any) -> Any:
    """Numbers as Octave holds them: at least 2-D, with a flat array as a column."""
    array = np.asarray(value)
    if array.dtype.kind not in "biufc":
        raise PyportError(f"A {type(value).__name__} cannot be sent to Octave.")
    return array.reshape(-1, 1) if array.ndim < 2 else array


def handle_literal(handle: Handle, spell: Callable[[Any], str]) -> str:
    """`spell` writes the values that it has captured."""
    text = handle.text if handle.text.startswith("@") else f"@{handle.text}"
    captured = "".join(f",{spell(item)}" for item in handle.captured.values())
    return f"feval(@({','.join(handle.captured)}) {text}{captured})" if captured else text


def literal(value: Any) -> str:
    """An Octave expression for exactly this value."""
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, Handle):
        return handle_literal(value, literal)
    if isinstance(value, dict):
        return "struct(" + ",".join(f"{quote(key)},{{{literal(item)}}}" for key, item in value.items()) + ")"
    if isinstance(value, Cell):
        rows, columns = value.shape
        items = [item for row in value for item in row] if min(rows, columns) > 1 else value
        cell = f"reshape({literal(tuple(items))},{columns},{rows}).'"
        return {"struct": f"cell2mat({cell})", "char": f"char({cell})"}.get(value.kind, cell)
    if isinstance(value, tuple):
        return "pyport_list(" + ",".join(map(literal, value)) + ")"
    array = as_array(value)
    if array.dtype.kind == "c":
        return f"complex({literal(array.real)},{literal(array.imag)})"
    if array.dtype.kind == "b":
        return f"logical({literal(array.astype(np.uint8))})"
    kind, shape = _CLASSES.get(array.dtype.name, array.dtype.name), list(array.shape)
    if not array.size:
        return f"zeros({shape},'{kind}')"
    data = base64.b64encode(array.tobytes(order="F")).decode()
    return f"reshape(typecast(matlab.net.base64decode('{data}'),'{kind}'),{shape})"

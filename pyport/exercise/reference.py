"""The exercise that one .m file and a few calls make, for `compare`."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pyport.bridge import lexer, mfile
from pyport.errors import PyportError
from pyport.exercise.model import Absence, Exercise, Function, Part, case_of, outputs_asked, signature_of
from pyport.values.tolerance import Tolerance

MAX_DATA_BYTES = 100 * 10**6


def file_names(code: str) -> list[str]:
    """Each string, and the file in each `load file`."""
    names, loading = [], False
    for token in lexer.code_tokens(code):
        if token.kind == "word" and token.text.startswith("-"):
            continue
        if token.kind == "string" or (loading and token.kind == "word"):
            names.append(lexer.text_of(token))
        loading = token.text == "load"
    return [name for name in names if name]


def _existing(name: str, folder: Path) -> Path | None:
    """load('weights') also finds weights.mat."""
    paths = (folder / os.path.expanduser(name + suffix) for suffix in ("", ".mat"))
    return next((path for path in paths if os.path.isfile(path) and path.suffix != ".m"), None)


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_DATA_BYTES:
        raise PyportError(f"{path} is larger than the limit of {MAX_DATA_BYTES // 10**6} MB.")
    return path.read_bytes()


def named_files(code: Iterable[str], folder: Path) -> dict[str, bytes]:
    """The files inside a folder that the code names: all that a confined Octave will be given."""
    paths = (_existing(name, folder) for text in code for name in file_names(text))
    inside = [path for path in paths if path and path.resolve().is_relative_to(folder.resolve())]
    return {
        Path(os.path.relpath(path, folder)).as_posix(): _read(path)
        for path in inside
        if ".." not in os.path.relpath(path, folder)
    }


def from_reference(file: Path, calls: Sequence[str], setup: str, tolerance: Tolerance) -> Exercise:
    if file.suffix != ".m" or not file.is_file():
        raise PyportError(f"The reference must be an .m file, and {file} is not one.")
    if not calls:
        raise PyportError(f'Give at least one call, such as --call "{file.stem}(1)".')
    sources = mfile.read_folder(file.parent)
    signature = signature_of(sources, file.stem)

    # The user's own words may name a file anywhere, so each one is brought into the sandbox.
    data: dict[str, bytes] = {}

    def brought_in(code: str) -> str:
        for name in file_names(code):
            if path := _existing(name, Path()) or _existing(name, file.parent):
                staged = path.name if Path(name).name == name else f"brought{len(data)}/{path.name}"
                data[staged] = _read(path)
                if staged != path.name:
                    code = re.sub(rf"(?<![\w./\\]){re.escape(name)}(?![\w./\\])", staged.replace("\\", "/"), code)
        return code

    setup = brought_in(setup)
    cases = tuple(replace(case_of(file.stem, brought_in(call)), label=call.strip()) for call in calls)
    sources = mfile.needed(sources, [setup, file.stem, *calls])
    data |= named_files(sources.values(), file.parent)
    outputs = outputs_asked(signature, cases)
    parts = tuple(Part(output, 1 / len(outputs)) for output in outputs)
    function = Function(file.stem, signature.parameters, outputs, parts, cases, Absence.UNFINISHED)
    return Exercise(file.name, sources, data, setup, (function,), tolerance, exact_outputs=True)

"""The data that a port is given in a comparison."""

import os
import posixpath
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pyport.handin.files import DATA_SUFFIXES, MAX_DATA, HandIn


def with_data(handin: HandIn, port: Path, original: Path) -> HandIn:
    """With the data files that its code names: those beside it or a folder below, or else beside the original."""
    code, data = b"\n".join((handin.code | handin.library).values()), dict(handin.data)

    def is_named(file: Path) -> bool:
        return os.fsencode(file.name) in code

    folders = [port.parent, *filter(is_named, sorted(port.parent.glob("*/")))] if port.is_file() else []
    for file in (file for folder in (*folders, original.parent) for file in sorted(folder.glob("*"))):
        is_new = file.name not in map(posixpath.basename, data) and file.suffix.lower() in DATA_SUFFIXES
        if (
            is_new
            and is_named(file)
            and file.is_file()
            and file.stat().st_size + sum(map(len, data.values())) <= MAX_DATA
        ):
            data[file.name] = file.read_bytes()
    return replace(handin, data=data)


def without_copies(handin: HandIn, data: Mapping[str, bytes]) -> HandIn:
    """The exercise's data is on offer anyway, and may be large."""
    return replace(handin, data={name: content for name, content in handin.data.items() if data.get(name) != content})

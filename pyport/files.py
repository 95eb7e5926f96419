"""Reading a file of limited size, and writing one so that a reader never sees half of it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from pyport.errors import PyportError


def read_limited(path: Path, megabytes: int) -> bytes:
    if path.stat().st_size > megabytes * 10**6:
        raise PyportError(f"{path} is larger than the limit of {megabytes} MB.")
    return path.read_bytes()


def write_atomically(path: Path, content: bytes) -> None:
    with atomically(path) as temporary:
        temporary.write_bytes(content)


@contextlib.contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the path's place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield temporary
        temporary.replace(path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)  # a full disk names no file, and other errors name the temporary one
        raise

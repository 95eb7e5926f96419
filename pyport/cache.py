"""The user's cache of what Octave has said. It is kept small by dropping what has not been used for longest."""

import contextlib
import os
import time
from pathlib import Path

from pyport.resources import cache_folder

MOST_BYTES, MOST_FILES, MOST_DAYS = 500 * 10**6, 2000, 90


def mark_used(file: Path) -> None:
    with contextlib.suppress(OSError):
        os.utime(file)


def prune() -> None:
    """The newest file stays whatever its size, so that a repeat never starts Octave."""
    found = []
    for file in cache_folder().glob("*/*"):
        with contextlib.suppress(OSError):  # another run may be pruning too
            if file.suffix in (".json", ".npz", ".part") and not file.parent.is_symlink():
                status = file.lstat()
                found.append((status.st_mtime, status.st_size, file))
    total, oldest = 0, time.time() - MOST_DAYS * 86400
    for count, (used, size, file) in enumerate(sorted(found, reverse=True)):
        total += size
        if count and (total > MOST_BYTES or count >= MOST_FILES or used < oldest):
            with contextlib.suppress(OSError):
                file.unlink()

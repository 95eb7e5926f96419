"""The output folder, and which of its files are ours to replace."""

import contextlib
import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from typing import Self

from pyport.classroom.output.memory import Memory
from pyport.files import write_atomically
from pyport.handin.files import leaves

STATE = ".pyport"
# A digest and a name on each line. It lies outside STATE, which people delete in order to start afresh.
WRITTEN = ".pyport-written"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.kept: list[tuple[str, str]] = []  # a file that was left alone, and where ours went
        self._lock = threading.Lock()
        (folder / STATE).mkdir(parents=True, exist_ok=True)
        self.memory = Memory(folder / STATE / "state.db")
        try:
            self._written = self._read_list()
            for place in ("", "feedback", STATE):
                for leftover in (folder / place).glob(".*.*.part"):
                    leftover.unlink()
        except BaseException:
            self.memory.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.memory.close()

    def _read_list(self) -> dict[str, set[str]]:
        file = self.folder / WRITTEN
        lines = file.read_text("utf-8", "replace").split("\n") if file.exists() else []
        written = defaultdict(set)
        for name, digest in [(line[66:], line[:64]) for line in lines] + self.memory.files_of_first_release():
            if name and not leaves(name) and "\0" not in name:
                written[name].add(digest)
        return written

    def _note(self, name: str, digest: str) -> None:
        file = self.folder / WRITTEN
        try:
            with self._lock, file.open("ab") as lines:
                lines.write(f"\n{digest}  {name}".encode())  # the break comes first, in case the last line was cut
                self._written[name].add(digest)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(file)) from None

    def _on_disk(self, name: str) -> str | None:
        """The digest of what has this name: None if nothing has, and "" if it is no plain file."""
        path = self.folder / name
        if path.is_symlink() or not path.is_file():
            return "" if path.is_symlink() or path.exists() else None
        return _digest_of_file(path)

    def read(self, name: str) -> bytes | None:
        try:
            with open(os.path.join(self.folder, name), "rb") as file:
                return file.read()
        except (FileNotFoundError, IsADirectoryError):
            return None

    def keep(self, name: str, content: bytes) -> None:
        """Write a file within STATE, where nobody else's can be in the way."""
        write_atomically(self.folder / name, content)

    def write(self, name: str, content: bytes) -> str:
        """Write a file or, if someone else's is in the way, write beside it. Gives the name used."""
        free, is_there = self._claim(name, _digest(content))
        if not is_there:
            write_atomically(self.folder / free, content)
        return free

    @contextlib.contextmanager
    def drafting(self, name: str) -> Iterator[Path]:
        """A place for a file that is too large to hold in memory, until `adopt` gives it its name."""
        draft = self.folder / f".{name}.draft.part"
        try:
            yield draft
        except OSError as error:
            draft.unlink(missing_ok=True)
            error.filename = error.filename or str(self.folder / name)  # a full disk names no file
            raise

    def adopt(self, name: str, draft: Path) -> str:
        free, _ = self._claim(name, _digest_of_file(draft))
        draft.replace(self.folder / free)
        return free

    def _claim(self, name: str, digest: str) -> tuple[str, bool]:
        """The name for this content, and whether it is there already."""
        stem, _, suffix = name.rpartition(".")
        for k in count():
            free = name if k == 0 else f"{stem}.new{k if k > 1 else ''}.{suffix}"
            found = self._on_disk(free)
            if found in (None, digest) or (found and found in self._written.get(free, ())):
                break
        # Noted first, so that a kill between the two steps leaves no file that looks like someone else's.
        self._note(free, digest)
        if free != name:
            self.kept.append((name, free))
        return free, found == digest

    def remove_except(self, names: Collection[str]) -> None:
        """Remove our own unedited files that no longer belong, such as a dropped student's page."""
        for name in [name for name in self._written if name not in names]:
            if (found := self._on_disk(name)) and found in self._written[name]:
                (self.folder / name).unlink()
            if not found or found in self._written[name]:
                del self._written[name]
        lines = [f"{digest}  {name}" for name, digests in sorted(self._written.items()) for digest in sorted(digests)]
        write_atomically(self.folder / WRITTEN, "\n".join(lines).encode())

"""The output folder: what has been checked, and which files are ours to replace."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Collection
from itertools import count
from pathlib import Path
from typing import Any, Self

from pyport.errors import PyportError
from pyport.files import write_atomically

_SCHEMA = """
pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = off;
create table if not exists results (student text primary key, fingerprint text, record text);
create table if not exists written (path text, digest text, primary key (path, digest));
begin exclusive; commit;
"""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.kept: list[tuple[str, str]] = []  # a file that was left alone, and where ours went
        self._lock = threading.Lock()
        state = folder / ".pyport"
        state.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(state / "state.db", timeout=0.2, isolation_level=None, check_same_thread=False)
        try:
            self._db.executescript(_SCHEMA)
        except sqlite3.Error as error:
            self._db.close()
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise PyportError(f"Another pyport is writing to {folder}.") from None
            raise PyportError(f"{state} cannot be used ({error}). Delete it to start afresh.") from None
        for leftover in (*folder.glob(".*.*.part"), *folder.glob("feedback/.*.*.part")):
            leftover.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def _sql(self, statement: str, *values: str) -> list[Any]:
        with self._lock:
            return self._db.execute(statement, values).fetchall()

    def recall(self, student: str, fingerprint: str) -> dict[str, Any] | None:
        rows = self._sql("select record from results where student = ? and fingerprint = ?", student, fingerprint)
        record: dict[str, Any] | None = json.loads(rows[0][0]) if rows else None
        return record if record and (self.folder / record["feedback"]).is_file() else None

    def remember(self, student: str, fingerprint: str, record: dict[str, Any]) -> None:
        self._sql("insert or replace into results values (?, ?, ?)", student, fingerprint, json.dumps(record))

    def _is_ours(self, name: str) -> bool:
        path = self.folder / name
        if path.is_symlink() or not path.is_file():
            return False
        return bool(self._sql("select 1 from written where path = ? and digest = ?", name, _digest(path.read_bytes())))

    def write(self, name: str, content: bytes) -> str:
        """Write a file or, if someone else's is in the way, write beside it. Gives the name used."""
        stem, _, suffix = name.rpartition(".")
        names = (name if k == 0 else f"{stem}.new{k if k > 1 else ''}.{suffix}" for k in count())
        free = next(
            n for n in names if self._is_ours(n) or not ((self.folder / n).exists() or (self.folder / n).is_symlink())
        )
        # Noted first, so that a kill between the two steps leaves no file that looks like someone else's.
        self._sql("insert or ignore into written values (?, ?)", free, _digest(content))
        write_atomically(self.folder / free, content)
        if free != name:
            self.kept.append((name, free))
        return free

    def remove_except(self, names: Collection[str]) -> None:
        """Remove our own unedited files that no longer belong, such as a departed student's page."""
        for (name,) in self._sql("select distinct path from written"):
            if name not in names and self._is_ours(name):
                (self.folder / name).unlink()
                self._sql("delete from written where path = ?", name)

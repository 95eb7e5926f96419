"""Results that need no checking again. All of it can be made anew, so damage costs only time."""

import contextlib
import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyport.errors import PyportError
from pyport.report.gradebook import Record

# The exclusive lock is held until the end, and keeps a second pyport out of the whole folder.
_SCHEMA = """
pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = off;
create table if not exists results (student text primary key, fingerprint text, record text);
select student, fingerprint, record from results limit 0;
begin exclusive; commit;
"""
_NOT_DAMAGE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM", "SQLITE_NOMEM")


class Memory:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.was_damaged = False
        self._lock = threading.Lock()
        if not self._open():
            self.was_damaged = True
            for suffix in ("", "-wal", "-shm", "-journal"):
                file.with_name(file.name + suffix).unlink(missing_ok=True)
            if not self._open():
                raise PyportError(f"{file} cannot be made anew. Delete {file.parent} and run again.")

    def _open(self) -> bool:
        """False if the file is damaged."""
        with contextlib.ExitStack() as unless_sound:
            try:
                self._db = sqlite3.connect(self.file, timeout=0.2, isolation_level=None, check_same_thread=False)
                unless_sound.callback(self._db.close)
                self._db.text_factory = bytes
                self._db.executescript(_SCHEMA)
                if self._db.execute("pragma quick_check(1)").fetchone() != (b"ok",):
                    return False
            except (sqlite3.Error, UnicodeError) as error:  # SQLite's message may quote the damage
                code = getattr(error, "sqlite_errorname", "")
                if code.startswith("SQLITE_BUSY"):
                    raise PyportError(f"Another pyport is writing to {self.file.parent.parent}.") from None
                if code.startswith(_NOT_DAMAGE):
                    raise self._unusable(error) from None
                return False
            unless_sound.pop_all()
        return True

    def close(self) -> None:
        self._db.close()

    def _unusable(self, error: Exception) -> PyportError:
        return PyportError(
            f"{self.file} cannot be written ({error}). If the disk is full, make room and run the same command again."
        )

    def _sql(self, statement: str, *values: str) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def recall(self, student: str, fingerprint: Callable[[], str], shortcut: str) -> Record | None:
        """The fingerprint takes reading the hand-in, so it is asked for only where the shortcut does not match."""
        for seals, text in self._sql("select fingerprint, record from results where student = ?", student):
            if not (isinstance(seals, bytes) and isinstance(text, bytes)):
                continue
            if shortcut and _seal(shortcut, text).encode() in seals.split():
                return dict(json.loads(text))
            if _seal(full := fingerprint(), text).encode() in seals.split():
                record: Record = json.loads(text)
                if shortcut:
                    self.remember(student, full, shortcut, record)
                return record
        return None

    def remember(self, student: str, fingerprint: str, shortcut: str, record: Record) -> None:
        text = json.dumps(record)
        seals = " ".join(_seal(each, text.encode()) for each in (fingerprint, shortcut) if each)
        self._sql("insert or replace into results values (?, ?, ?)", student, seals, text)

    def forget(self, student: str) -> None:
        self._sql("delete from results where student = ?", student)

    def files_of_first_release(self) -> list[tuple[str, str]]:
        """pyport 0.1 listed here the names and digests of the files that it wrote."""
        if not self._sql("select 1 from sqlite_master where name = 'written'"):
            return []
        rows = self._sql("select cast(path as blob), cast(digest as blob) from written")
        return [(path.decode(errors="replace"), digest.decode(errors="replace")) for path, digest in rows]


def _seal(fingerprint: str, record: bytes) -> str:
    """SQLite does not notice a changed letter within a value, and that could be a score."""
    return hashlib.sha256(fingerprint.encode() + record).hexdigest()

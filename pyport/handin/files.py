"""The files of a hand-in, read into memory within limits. Nothing is ever extracted to disk."""

import contextlib
import io
import os
import posixpath
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from pyport.errors import PyportError
from pyport.handin.project import imported_from_afar

MB = 10**6
CODE_LIMITS = {".py": 2 * MB, ".m": 2 * MB, ".ipynb": 50 * MB}
DATA_SUFFIXES = (".txt", ".csv", ".tsv", ".dat", ".data", ".mat", ".npy", ".npz")
MAX_FILES, MAX_UNPACKED, MAX_READ, MAX_DATA, MAX_NESTING = 5000, 500 * MB, 100 * MB, 20 * MB, 3
MAX_SOURCE, MAX_LINES, MAX_FUNCTIONS = 4 * MB, 50_000, 2000
ENVIRONMENT_MARK = "pyvenv.cfg"
_INSTALLED = re.compile(r"(bin|Scripts|[Ii]nclude|share|etc|lib64|Lib|lib/(python|pypy)[\d.t]*)(/|$)")
_DEBRIS = re.compile(
    r"(?is)__macosx|__pycache__|node_modules|site-packages|thumbs\.db|desktop\.ini|(\._|~\$).*"
    r"|\.(ds_store|git|hg|svn|idea|vscode|ipynb_checkpoints|venv|tox|\w+_cache|pyport.*)"
)
UNREADABLE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


class Refused(Exception):
    """A hand-in that is not opened; the message says why."""


@dataclass(frozen=True, slots=True)
class Entry:
    path: str  # as the hand-in's own code knows it
    origin: str  # where it is in the folder or archive
    size: int
    read: Callable[[], bytes]
    link: str | None = None  # the origin that it points to
    age: int = 0  # how many of the student's files were uploaded later, where that is known


@dataclass
class HandIn:
    name: str
    code: dict[str, bytes] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    # Files beside a single one. They can be imported or called, but offer no definitions.
    library: dict[str, bytes] = field(default_factory=dict)
    left_beside: Collection[str] = ()  # the names of modules beside a single file that were not read
    refusal: str | None = None
    ages: dict[str, int] = field(default_factory=dict)
    functions: Sequence[Callable[..., object]] = ()  # live ones, in place of files


def is_debris(name: str) -> bool:
    """Whether a tool made this file or folder, so that it is nobody's work wherever it lies."""
    return bool(_DEBRIS.fullmatch(name))


def is_litter(name: str) -> bool:
    """Whether this is left out of a hand-in. A student's own name may look the same."""
    return is_debris(name) or name.lower() == "venv" or (name.startswith(".") and name != "..")


def leaves(path: str) -> bool:
    """Whether a path in an archive points outside it."""
    return bool(re.match(r"/|[A-Za-z]:/", path)) or ".." in path.split("/")


def composed(name: str) -> str:
    """The usual one of Unicode's spellings. macOS writes an accent as a character of its own."""
    return unicodedata.normalize("NFC", name)


def _displayed(name: str) -> str:
    """Bytes that are not UTF-8 are spelt out, so that two names never become one."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _is_installed(path: str, environments: Collection[str]) -> bool:
    """Whether `python -m venv` put this here. It may have been run in the very folder that holds the work."""
    if not environments:
        return False
    starts = [0, *(slash.end() for slash in re.finditer("/", path))]
    return any(path[:start] in environments and _INSTALLED.match(path, start) for start in starts)


def folder_entries(
    root: Path, skipped: Collection[Path] = (), ignored: Callable[[str], bool] = is_litter
) -> Iterator[Entry]:
    """Every file under a folder, and an entry ending in / for each empty folder. No link is followed."""
    root = root.resolve()
    unread = [(str(root), "")]
    environments = set()
    while unread:
        folder, prefix = unread.pop()
        try:
            with os.scandir(folder) as listing:
                found = sorted((item for item in listing if not ignored(item.name)), key=lambda i: i.name)
        except OSError:
            yield Entry(prefix + "?.py", prefix + "?.py", 0, Path(folder).read_bytes)  # fails when read
            continue
        if prefix and not found:
            yield Entry(prefix, prefix, 0, bytes)
        if any(item.name == ENVIRONMENT_MARK for item in found):
            environments.add(prefix)
        for item in found:
            path = prefix + _displayed(item.name)
            if _is_installed(path, environments):
                continue
            if item.is_symlink():
                target = _displayed(os.path.relpath(os.path.realpath(item.path), root)).replace(os.sep, "/")
                yield Entry(path, path, 0, bytes, target)
            elif item.is_dir():
                if Path(item.path) not in skipped:
                    unread.append((item.path, path + "/"))
            elif item.is_file():
                yield Entry(path, path, item.stat().st_size, Path(item.path).read_bytes)


def zip_entries(archive: zipfile.ZipFile, ignored: Callable[[str], bool] = is_litter) -> Iterator[Entry]:
    paths = _member_paths(archive)
    environments = {p.removesuffix(ENVIRONMENT_MARK) for p in paths if posixpath.basename(p) == ENVIRONMENT_MARK}
    folders = {"/"}
    for member, path in zip(archive.infolist(), paths, strict=True):
        litter = [] if leaves(path) else [k for k, part in enumerate(path.split("/")) if ignored(part)]
        if litter and (folder := "/".join(path.split("/")[: litter[0]]) + "/") not in folders:
            folders.add(folder)  # it may be all that there is of a student
            yield Entry(folder, folder, 0, bytes)
        if litter or not path or _is_installed(path, environments):
            continue
        read = partial(_read_member, archive, member)
        link = None
        if stat.S_ISLNK(member.external_attr >> 16):
            link = ".."
            with contextlib.suppress(*UNREADABLE):
                target = read().decode() if member.file_size < 4096 else "/"
                link = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        yield Entry(path, path, member.file_size, read, link)


def _member_paths(archive: zipfile.ZipFile) -> list[str]:
    # Some Windows tools separate with a backslash, but in GBK and Shift JIS that byte can be half of a letter.
    uses_backslash = any(re.search(r"(^|[ -~])\\", name) for name in archive.namelist())
    paths = []
    for member in archive.infolist():
        name, is_unicode = member.filename, bool(member.flag_bits & 0x800)
        if not is_unicode:  # macOS writes UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                name, is_unicode = name.encode("cp437").decode(), True
        paths.append(re.sub(r"^(\./)+", "", name.replace("\\", "/") if is_unicode or uses_backslash else name))
    return paths


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only deflate can be stopped at the size that the archive declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is not packed in the usual zip method, deflate")
    if member.flag_bits & 1:
        raise ValueError("it is protected by a password")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def gather(name: str, entries: Sequence[Entry]) -> HandIn:
    """Read a hand-in's code and data, going into the archives among them."""
    handin = HandIn(name)
    try:
        _Reader(handin).take(entries, 0)
    except Refused as refusal:
        return HandIn(name, refusal=str(refusal))
    return handin


class _Reader:
    def __init__(self, handin: HandIn) -> None:
        self.handin = handin
        self.files = self.unpacked = self.bytes_read = 0

    def take(self, entries: Sequence[Entry], depth: int) -> None:
        self.files += len(entries)
        if self.files > MAX_FILES:
            raise Refused(f"It has more than {MAX_FILES:,} files.")
        by_origin = {entry.origin: entry for entry in entries}
        for entry in entries:
            if leaves(entry.origin):
                raise Refused(f"The path {entry.origin} leads outside its archive.")
            if entry.link is not None:
                target = by_origin.get(entry.link)
                if target is None and not any(origin.startswith(entry.link + "/") for origin in by_origin):
                    raise Refused(f"{entry.path} is a link that leads outside the hand-in.")
                if target is not None and target.link is None:
                    self._take_file(replace(target, path=entry.path), depth)
            elif not entry.path.endswith("/"):
                self._take_file(entry, depth)

    def _take_file(self, entry: Entry, depth: int) -> None:
        if not entry.path.isascii():
            entry = replace(entry, path=composed(entry.path))
        suffix = posixpath.splitext(entry.path)[1].lower()
        if suffix == ".zip":
            self._take_archive(entry, depth + 1)
        elif suffix in CODE_LIMITS:
            if entry.size > CODE_LIMITS[suffix]:
                raise Refused(f"{entry.path} is larger than the limit of {CODE_LIMITS[suffix] // MB} MB.")
            content = self._read(entry)
            if self.handin.code.setdefault(entry.path, content) != content:
                raise Refused(f"It has two different files named {entry.path}.")
            self.handin.ages[entry.path] = entry.age
        elif suffix in DATA_SUFFIXES and entry.size + sum(map(len, self.handin.data.values())) <= MAX_DATA:
            self.handin.data[entry.path] = self._read(entry)
        else:
            self.handin.others.append(entry.path)

    def _take_archive(self, entry: Entry, depth: int) -> None:
        if depth > MAX_NESTING:
            raise Refused(f"It has archives nested more than {MAX_NESTING} deep.")
        try:
            archive = zipfile.ZipFile(io.BytesIO(self._read(entry)))
        except UNREADABLE as error:
            raise Refused(f"{entry.path} is a broken archive: {error}.") from None
        members = list(zip_entries(archive))
        self.unpacked += sum(member.size for member in members)
        if self.unpacked > MAX_UNPACKED or any(member.size > MAX_READ for member in members):
            raise Refused(
                f"{entry.path} would unpack to more than {MAX_UNPACKED // MB} MB, or {MAX_READ // MB} MB in one file."
            )
        # An archive that is the whole hand-in adds nothing to the paths.
        prefix = "" if self.files == 1 else entry.path[:-4] + "/"
        self.take([replace(member, path=prefix + member.path, age=entry.age) for member in members], depth)

    def _read(self, entry: Entry) -> bytes:
        self.bytes_read += entry.size
        if self.bytes_read > MAX_READ:
            raise Refused(f"Its code and archives come to more than {MAX_READ // MB} MB.")
        try:
            return entry.read()
        except UNREADABLE as error:
            raise Refused(f"{entry.path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def limit_size(texts: Collection[str]) -> None:
    """Code is read outside the sandbox, so it must be small enough for that to be quick."""
    if sum(map(len, texts)) > MAX_SOURCE or sum(text.count("\n") + 1 for text in texts) > MAX_LINES:
        raise Refused(f"Its code comes to more than {MAX_LINES:,} lines or {MAX_SOURCE // MB} MB.")
    if sum(len(re.findall(r"(?m)^[ \t]*+(?:def|function)\b", text)) for text in texts) > MAX_FUNCTIONS:
        raise Refused(f"It defines more than {MAX_FUNCTIONS:,} functions.")


def open_handin(path: Path, with_neighbours: bool = False) -> HandIn:
    """A folder, an archive or one file. A file's neighbours may be other people's, so they are not read."""
    name = composed(_displayed(Path(os.path.abspath(path)).name))
    if path.is_dir():
        entries = list(islice(folder_entries(path), MAX_FILES + 1))
        return gather(name, entries)
    if not path.is_file():
        raise PyportError(f"There is no file or folder {path}.")
    if path.is_symlink() and not path.resolve().is_relative_to(path.parent.resolve()):
        return HandIn(name, refusal=f"{name} is a link that leads outside its folder.")
    handin = gather(name, [Entry(name, name, path.stat().st_size, path.read_bytes)])
    if path.suffix in CODE_LIMITS:
        beside = [file for file in path.parent.glob("*.m" if path.suffix == ".m" else "*.py") if file != path]
        if with_neighbours:
            small = [file for file in beside if file.is_file() and file.stat().st_size <= CODE_LIMITS[".py"]]
            handin.library = {file.name: file.read_bytes() for file in small}
            if path.suffix != ".m":
                handin.library |= imported_from_afar(path, handin.library | handin.code)
        else:
            handin.left_beside = {file.stem for file in beside}
    return handin

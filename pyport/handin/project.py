"""The modules that a lone Python file imports from other folders of its own project."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

_MOST_FILES, _MOST_BYTES, _LEVELS = 50, 2 * 10**6, 2
_IMPORT = re.compile(r"\bfrom +([\w.]+) +import +\(?([\w, ]*)|\bimport +([\w.]+)")
_ON_THE_PATH = re.compile(r"sys\.path\b.*")


def imported_from_afar(path: Path, known: Mapping[str, bytes]) -> dict[str, bytes]:
    """Only files that an import names in full, or that lie in a folder which the code puts on sys.path."""
    path = path.resolve()
    roots = [path.parent, *path.parents[1 : 1 + _LEVELS]]
    found: dict[str, bytes] = {}
    unread = [(path.parent, content) for content in known.values()]
    while unread and len(found) < _MOST_FILES:
        folder, content = unread.pop()
        text = content.decode(errors="replace")
        added = list(_added_folders(text, roots))
        for parts in _modules(text):
            if "/".join(parts) + ".py" in {*known, *found}:
                continue
            # A bare name is not looked for above the file, where other people's work may lie.
            bases = [folder, *added, *(roots if parts[1:] else ())]
            files = (base.joinpath(*parts[:-1], name) for base in bases for name in _file_names(parts[-1]))
            file = next((each for each in files if _is_usable(each, roots[-1]) and each != path), None)
            if file and (key := "/".join([*parts[:-1], *file.parts[-1 - (file.stem != parts[-1]) :]])) not in found:
                found[key] = file.read_bytes()
                unread.append((file.parent, found[key]))
    return found


def _modules(text: str) -> Iterator[list[str]]:
    for source, names, whole in _IMPORT.findall(text):
        if parts := [part for part in (source or whole).split(".") if part]:
            yield parts
            yield from ([*parts, name.split()[0]] for name in names.split(",") if name.strip())


def _file_names(module: str) -> tuple[str, str]:
    return f"{module}.py", f"{module}/__init__.py"


def _added_folders(text: str, roots: list[Path]) -> Iterator[Path]:
    for line in _ON_THE_PATH.findall(text):
        words = [word for each in re.findall(r"""['"]([^'"]*)['"]""", line) for word in re.findall(r"[\w -]+", each)]
        if words[:1] == ["n"] or not words:  # a notebook's source ends its lines with \n
            yield from roots[1:2]
        for word in words[-3:]:
            yield from (root / word for root in roots)


def _is_usable(file: Path, top: Path) -> bool:
    try:
        return file.is_file() and file.resolve().is_relative_to(top) and file.stat().st_size <= _MOST_BYTES
    except OSError:
        return False

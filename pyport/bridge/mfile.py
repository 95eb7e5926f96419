"""Read .m files: their signatures, and which others they need."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

_COMMENT = re.compile(
    r"""(?P<string>"(?:[^"\\\n]|\\.)*+"?|(?<![\w)\]}.'])'[^'\n]*')"""
    r"|^[ \t]*[%#]\{[ \t]*$(?s:.*?)(?:^[ \t]*[%#]\}[ \t]*$|\Z)|[%#].*|(?P<continued>\.\.\.).*",
    re.MULTILINE,
)
_FUNCTION = re.compile(
    r"^[ \t]*function\b\s*+(?:(?:\[(?P<outputs>[^\]]{0,999}+)\]|(?P<output>\w++))[\s.]*+=[\s.]*+)?"
    r"(?P<name>\w+)[ \t]*(?:\((?P<parameters>[^)]{0,999}+)\))?",
    re.MULTILINE | re.ASCII,
)


@dataclass(frozen=True)
class Signature:
    name: str
    parameters: tuple[str, ...]
    outputs: tuple[str, ...]
    line: int
    last_line: int


def decode(content: bytes) -> str:
    """Source text with plain line ends. Only comments and strings can hold what is not UTF-8."""
    return re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors="replace"))


def without_comments(source: str) -> str:
    """The code alone, on the same lines."""
    return _COMMENT.sub(lambda m: m["string"] or m["continued"] or "\n" * m[0].count("\n"), source)


def signatures(source: str) -> list[Signature]:
    """Every function that the source defines."""
    code = without_comments(source)
    matches = list(_FUNCTION.finditer(code))
    lines = [code.count("\n", 0, match.start()) + 1 for match in matches]
    ends = [line - 1 for line in lines[1:]] + [code.rstrip().count("\n") + 1]
    return [
        Signature(
            match["name"],
            tuple(re.findall(r"(?:^|,)[\s.]*(\w+|~)", match["parameters"] or "")),
            tuple(re.findall(r"\w+", match["outputs"] or match["output"] or "")),
            line,
            end,
        )
        for match, line, end in zip(matches, lines, ends, strict=False)
    ]


def signature(source: str) -> Signature | None:
    """The function that a function file offers; None for a script."""
    is_function = re.match(r"\s*function\b", without_comments(source))
    return next(iter(signatures(source)), None) if is_function else None


def read_folder(folder: Path) -> dict[str, str]:
    """The source of each .m file in a folder, by the name that calls it."""
    files = sorted(file for file in folder.glob("*.m") if file.is_file() and not file.name.startswith("."))
    return {file.stem: decode(file.read_bytes()) for file in files}


def needed(sources: Mapping[str, str], code: Iterable[str]) -> dict[str, str]:
    """The sources that the code names, directly or through one another."""
    found: dict[str, str] = {}
    unread = list(code)
    while unread:
        for name in set(re.findall(r"\w+", without_comments(unread.pop()), re.ASCII)):
            if name in sources and name not in found:
                found[name] = sources[name]
                unread.append(sources[name])
    return dict(sorted(found.items()))

"""Read .m files: their signatures, and which others they need."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from pyport.bridge import lexer
from pyport.bridge.statements import Block, parse, walk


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
    pieces, position = [], 0
    for token in lexer.tokens(source):
        if token.kind == "comment":
            pieces += [source[position : token.start], "..." * token.text.startswith(".")]
            pieces.append("\n" * token.text.count("\n"))
            position = token.end
    return "".join(pieces) + source[position:]


def same_code(a: str, b: str) -> bool:
    """Whether two sources differ only in comments, spacing and the way that statements are ended."""

    def words(source: str) -> list[list[str]]:
        statements = (node for node in walk(parse(source)) if not isinstance(node, Block))
        return [[{"": ",", "\n": ";"}.get(token.text, token.text) for token in each.tokens] for each in statements]

    return words(a) == words(b)


def functions(source: str) -> list[Block]:
    """Every function that the source defines."""
    return [node for node in walk(parse(source)) if isinstance(node, Block) and node.keyword == "function"]


def signature_of(function: Block) -> Signature:
    """Its name is empty if its first line is too broken to show one."""
    tokens, sign = function.head.tokens, function.head.assignment or 0
    name = next((token.text for token in tokens[sign + 1 : sign + 2] if token.kind == "name"), "")
    parameters = tuple(
        token.text
        for before, token in pairwise(tokens[sign + 1 :])
        if token.depth == 1 and before.text in ("(", ",") and (token.kind == "name" or token.text in ("~", "!"))
    )
    outputs = tuple(token.text for token in tokens[:sign] if token.kind == "name")
    return Signature(name, parameters, outputs, function.line, function.last_line)


def signatures(source: str) -> list[Signature]:
    return [signature for signature in map(signature_of, functions(source)) if signature.name]


def signature(source: str) -> Signature | None:
    """The function that a function file offers; None for a script."""
    first = next(iter(parse(source)), None)
    offered = signature_of(first) if isinstance(first, Block) and first.keyword == "function" else None
    return offered if offered and offered.name else None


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

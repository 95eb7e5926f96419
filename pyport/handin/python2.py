"""Python 2's syntax in today's, line for line. guest/dialects.py gives it its own division and built-ins."""

import ast
import re
from collections.abc import Iterable

from pyport.guest.rewriting import UNPACKED

# Each pattern is looked for outside strings and comments, and its groups are then taken from the real text.
_CHANGES = tuple(
    (re.compile(pattern, re.DOTALL), replacement)
    for pattern, replacement in (
        (r"(^\s*+|[:;]\s*+)print(?![\w.]|\s*+[=,)]|\s*+\([^()]*+\)\s*+$)[ \t]*+(?:>>)?([^;]*[^;\s])", "{0}print({1})"),
        (r"(^\s*+except\b[^:]{1,200}),\s*+(\w++\s*+:)", "{0} as {1}"),
        (r"(\braise [\w.]++)\s*+,([^;]*[^;\s])", "{0}({1})"),
        (r"(^\s*+)exec ([^;]*[^;\s])", "{0}exec({1})"),
        (r"`([^`]*+)`", "repr({0})"),
        (r"\blambda\s*+\(\s*+(\w++)\s*+\)", "lambda {0}"),
        (r"\blambda\s*+\(([\w\s,]++)\)(?=\s*+:)", f"lambda {UNPACKED}, {{0}}"),
        (r"<>", "!="),
        (r"\b(\d++)[lL]\b", "{0}"),
        (r"(?<![\w.])(?<![eE][-+])0([0-7]++)(?![\w.])", "0o{0}"),
        (r"\b[uU]([rR])(?=')", "{0}"),
    )
)
_OWN_NAMES = {"xrange", "raw_input"}


def with_spaces(text: str) -> str:
    """Python 2 let tabs stand among spaces, for the next multiple of eight."""
    return re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(8), text)


def modernised(line: str, mask: str) -> str:
    for pattern, replacement in _CHANGES:
        for match in reversed(list(pattern.finditer(mask))):
            spans = [match.span(k + 1) for k in range(pattern.groups)]
            line, mask = (
                text[: match.start()] + replacement.format(*(text[a:b] for a, b in spans)) + text[match.end() :]
                for text in (line, mask)
            )
    return line


def calls_its_built_ins(trees: Iterable[ast.AST]) -> bool:
    nodes = [node for tree in trees for node in ast.walk(tree)]
    called = {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    supplied = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    supplied |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    return bool(called & _OWN_NAMES - supplied)


def needs_python3(trees: Iterable[ast.AST]) -> bool:
    newer = ast.JoinedStr | ast.MatMult | ast.NamedExpr | ast.AnnAssign | ast.Nonlocal
    return any(isinstance(node, newer) for tree in trees for node in ast.walk(tree))

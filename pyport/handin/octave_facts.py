"""What a function or a loop in Octave says."""

import contextlib
from collections.abc import Sequence
from itertools import pairwise

from pyport.bridge import lexer, mfile
from pyport.bridge.statements import Block, Node, Statement
from pyport.handin.code import Facts, Parameter
from pyport.handin.octave_source import anonymous_parameters, is_function, simple_statements


def parameter_names(node: Node) -> Sequence[str]:
    if isinstance(node, Statement):
        return anonymous_parameters(node) or ()
    return mfile.signature_of(node).parameters if is_function(node) else ()


def parameters_of(definition: Node) -> tuple[Parameter, ...]:
    """An ignored one, `~`, is named by its position. varargin is left out."""
    names = [name for name in parameter_names(definition) if name != "varargin"]
    texts = [lexer.text_of(token) for each in simple_statements(definition) for token in each.tokens]
    triples = list(zip(texts, texts[1:], texts[2:], strict=False))
    tested = [int(c) for a, b, c in triples if (a, b) == ("nargin", "<") and c.isdecimal() and len(c) < 4]
    asked_about = {c for a, _, c in triples if a == "exist"}
    return tuple(
        Parameter(name if name.isidentifier() else f"~{k}", name in asked_about or any(k >= n for n in tested))
        for k, name in enumerate(names, 1)
    )


def declared_globals(statements: Sequence[Statement]) -> set[str]:
    return {name for statement in statements if statement.keyword == "global" for name in statement.sets}


def facts_of(node: Node) -> Facts:
    body = [statement for statement in simple_statements(node) if statement.keyword != "function"]
    tokens = [token for statement in body for token in statement.tokens]
    if isinstance(node, Statement):
        tokens = tokens[2:]
    own = {*parameter_names(node), *(name for statement in body for name in statement.sets)}
    outer = {name for statement in body for name in statement.reads} - own
    called = {a.text for a, b in pairwise(tokens) if b.text == "(" or b.kind == "word"}
    called |= {b.text for a, b in pairwise(tokens) if a.text == "@"}
    header = [node.head, *filter(None, [node.closer])] if isinstance(node, Block) and node.is_loop else []
    return Facts(
        names=frozenset(token.text for token in tokens if token.kind in ("name", "field")) - {"end"},
        outer_names=frozenset(outer | declared_globals(body)),
        called=frozenset(called & outer),
        numbers=tuple(_numbers(tokens)),
        computes=any(map(_computes, body)),
        header_names=frozenset(name for statement in header for name in statement.reads + statement.sets),
        result_lines=_result_lines(node, body),
    )


def _numbers(tokens: Sequence[lexer.Token]) -> list[float]:
    numbers = []
    for token in tokens:
        if token.kind == "number":
            with contextlib.suppress(ValueError):  # imaginary or hexadecimal
                numbers.append(float(token.text.lower().replace("d", "e")))
    return numbers


def _computes(statement: Statement) -> bool:
    if statement.tokens[0].text in ("printf", "fprintf", "disp"):
        return False
    return any(token.kind == "operator" and set(token.text) & set("+-*/\\^") for token in statement.tokens)


def _result_lines(node: Node, body: Sequence[Statement]) -> tuple[int, ...]:
    if isinstance(node, Statement):
        return (node.line,)
    last_set = {name: statement.line for statement in body for name in statement.sets}
    outputs = mfile.signature_of(node).outputs if is_function(node) else ()
    return tuple(last_set.get(name, node.line) for name in outputs)

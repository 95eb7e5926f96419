"""What the statements of an Octave script set, read and show."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from pyport.bridge import lexer, mfile
from pyport.bridge import statements as syntax
from pyport.exercise.script import Script
from pyport.result import Place
from pyport.running.octave.stand_ins import draws
from pyport.scripts.flow import Action, Flow, Key, Statement

_PRINTING = {"disp", "display", "fdisp", "fprintf", "fputs", "printf", "puts"}
_PLAIN = """columns csvread dlmread double end false importdata length load mat2str ndims num2str numel ones optimset
reshape rows size sprintf stdout struct true zeros"""
_NOT_COMPUTING = {*_PLAIN.split(), *_PRINTING}
_ARRANGING = {"=", ":", "@", "~"}
_SECOND_IS_POSITION = {"cummax", "cummin", "ismember", "max", "min", "sort", "sortrows", "unique"}


def flow(script: Script, sources: Mapping[str, str], pinned: Collection[Key] = ()) -> Flow:
    assert script.run
    found, written = Flow(pinned), statements(script, sources)
    starts = [moment.line for moment in script.run.moments]
    for moment, following in zip(script.run.moments, [*starts[1:], starts[-1] + 1 if starts else 0], strict=False):
        # A line that could take no breakpoint ran with the one before it.
        ran = [each for each in written if moment.line <= (each.place.line or 0) < following]
        found.add(_joined(ran), moment.values.items(), moment.printed, None)
    return found


def statements(script: Script, sources: Mapping[str, str]) -> list[Statement]:
    """Those that share a line count as one, since a breakpoint stops once a line."""
    nodes = syntax.parse(script.source)
    variables = _variables(nodes)
    found: list[Statement] = []
    for node in nodes:
        within = [each for each in syntax.walk([node]) if isinstance(each, syntax.Statement)]
        helpers = mfile.needed(sources, [script.source[node.start : node.end]]).values()
        tokens = [*(t for each in within for t in each.tokens), *(t for h in helpers for t in lexer.code_tokens(h))]
        statement = Statement(
            Place(script.file, None, node.line),
            node.last_line,
            list(_actions([node], frozenset(), script.file, sources, variables)),
            " ".join(lexer.text_of(token) for token in tokens if token.kind == "string"),
            frozenset(name for each in within if each.keyword in ("for", "parfor") for name in each.sets),
        )
        if found and found[-1].last_line == node.line:
            statement = _joined([found.pop(), statement])
        found.append(statement)
    return found


def words_behind(name: str, sources: Mapping[str, str]) -> set[str]:
    """The functions and keywords that one of the sources uses, itself or through others."""
    found = set()
    for text in mfile.needed(sources, [name]).values():
        used = {
            token.text for token in lexer.code_tokens(text) if token.kind in ("name", "keyword") or token.text == "\\"
        }
        parameters = {parameter for each in mfile.signatures(text) for parameter in each.parameters}
        found |= used - _variables(syntax.parse(text)) - parameters
    return found


def positions(source: str, sources: Mapping[str, str]) -> set[str]:
    """The variables that hold a position: from find, max or sort, also through a function, or used as a subscript."""
    nodes = syntax.parse(source)
    variables, found = _variables(nodes), set()
    for each in (node for node in syntax.walk(nodes) if isinstance(node, syntax.Statement)):
        tokens, sign = each.tokens, each.assignment
        if sign is not None and not each.keyword and tokens[sign + 1 :]:
            called = tokens[sign + 1].text
            targets = [t.text for t in tokens[:sign] if t.depth == (tokens[0].text == "[") and t.kind != "separator"]
            targets = [target for target in targets if target.isidentifier() or target == "~"]
            if called in ("find", "ind2sub", "sub2ind", "lookup", "randperm") or called in _SECOND_IS_POSITION:
                found.update(targets[called in _SECOND_IS_POSITION :])
            elif signature := mfile.signature(sources.get(called, "")):
                inner = positions(sources[called], {name: text for name, text in sources.items() if name != called})
                found.update(t for t, output in zip(targets, signature.outputs, strict=False) if output in inner)
            elif called in found and len(tokens) == sign + 2:
                found.update(targets[:1])
        opened: list[str] = []  # what stands before each bracket that is open
        for (before, token), after in zip(pairwise(tokens), [*tokens[2:], tokens[-1]], strict=False):
            if token.kind == "open":
                opened[token.depth :] = [before.text if token.text != "[" else ""]
            is_alone = before.text in ("(", "{", ",") and after.text in (")", "}", ",")
            if token.kind == "name" and is_alone and 0 < token.depth <= len(opened):
                found.update([token.text] * (opened[token.depth - 1] in variables))
    return found


def _variables(nodes: Sequence[syntax.Node]) -> set[str]:
    return {name for node in syntax.walk(nodes) if isinstance(node, syntax.Statement) for name in node.sets}


def _joined(ran: Sequence[Statement]) -> Statement:
    return replace(
        ran[0],
        last_line=ran[-1].last_line,
        actions=[action for each in ran for action in each.actions],
        texts=" ".join(each.texts for each in ran),
        counters=frozenset().union(*(each.counters for each in ran)),
    )


def _actions(
    nodes: Sequence[syntax.Node], around: frozenset[str], file: str, sources: Mapping[str, str], variables: set[str]
) -> Iterator[Action]:
    for node in nodes:
        if isinstance(node, syntax.Block):
            frame = [*(clause.head for clause in node.clauses), *filter(None, [node.closer])]
            tests = around.union(*(each.reads for each in frame))
            yield from _actions([each for each in frame if each.sets], around, file, sources, variables)
            yield from _actions(node.body, tests, file, sources, variables)
            continue
        tokens = node.tokens
        # A function may be named in a string, as in fzero('f', 1).
        named = {*node.reads, *(lexer.text_of(t) for t in tokens if t.kind == "string" and "(" in _texts(tokens))}
        calls = frozenset(named & set(sources) - variables)
        applied = {token.text for token, following in pairwise(tokens) if following.text == "("}
        functions = applied - variables - calls if tokens[0].text != "load" else set()
        operators = [b.text for a, b in pairwise(tokens) if b.kind == "operator" and a.kind in lexer.VALUE_ENDS]
        shown = node.sets or [token.text for token in tokens if len(tokens) == 1 and token.text in variables]
        is_silent = node.keyword or (node.terminator and node.terminator.text == ";")
        words = set(node.reads) - variables | {"\\"} & set(operators)
        yield Action(
            Place(file, None, node.line),
            frozenset(node.sets),
            around.union(node.reads),
            words=frozenset(words.union(*(words_behind(name, sources) for name in calls))),
            calls=calls,
            computes=bool(set(operators) - _ARRANGING or {f for f in functions if f.isidentifier()} - _NOT_COMPUTING),
            subtracts="-" in operators,
            prints=tokens[0].text in _PRINTING or not (is_silent or shown or draws(tokens[0].text) or calls),
            draws=draws(tokens[0].text) and not node.sets,
            displays=frozenset(() if is_silent else shown),
        )


def _texts(tokens: Sequence[lexer.Token]) -> set[str]:
    return {token.text for token in tokens}

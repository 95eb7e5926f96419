"""Plan a trace of .m files, and word the request for it. bridge/m/pyport_trace.m does the tracing."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from pyport.bridge import protocol
from pyport.bridge.lexer import VALUE_ENDS, Token
from pyport.bridge.statements import Block, Node, Statement, parse, walk
from pyport.result import Place
from pyport.tracing.plan import MOST_PARTS, Bounds, Kind, Line, Look, Plan, Planner, extend

# A part of an expression is evaluated a second time, so it may call only what has no effects.
_PURE = """abs accumarray acos all angle any asin atan atan2 bitand bitor bitshift bitxor bsxfun cat ceil chol circshift
columns conj conv conv2 corr cos cosh cov cross cummax cummin cumprod cumsum cumtrapz det diag diff dot double e end eps
erf exp eye factorial false fft fft2 fftshift filter find fix flip fliplr flipud floor gamma histc horzcat hypot i ifft
ifft2 imag Inf inf interp1 inv isempty isinf ismember isnan j kron length linspace log log10 log1p log2 logical max mean
median meshgrid min mod mode NaN nan nchoosek ndims nnz norm numel ones permute pi pinv polyfit polyval power prod real
rem repmat reshape rot90 round rows sign sin sinh size sort sqrt squeeze std sub2ind sum sumsq svd tan tanh trace
transpose trapz tril triu true unique var vertcat xor zeros"""
# From the loosest to the tightest.
_OPERATORS = [level.split() for level in ("||", "&&", "|", "&", "< <= == != ~= >= >", ":", "+ -", "* / \\ .* ./ .\\")]
_OPERATORS.append(["^", ".^", "**", ".**"])
_KINDS: dict[str, Kind] = {"if": "if", "elseif": "if", "switch": "if", "until": "if", "return": "return"}
_KINDS |= {"for": "for", "parfor": "for", "while": "while"}
_LONGEST_EXPRESSION = 200  # tokens


def plan(sources: Mapping[str, str]) -> Plan:
    """The plan for the functions in these sources, by file name."""
    planner = Planner()
    for file, source in sources.items():
        for node in walk(parse(source)):
            if isinstance(node, Block) and node.keyword == "function":
                _Function(planner, file, source, node).read()
    return planner.lines


def _stem(place: Place) -> str:
    return PurePosixPath(place.file or "").stem


def traced_call(plan: Plan, bounds: Bounds, call: str, staged: Callable[[Place], str] = _stem) -> str:
    """Protocol code that makes a call, and then replies with its trace. `staged` names each line's file."""
    stops = [(k, line) for k, line in enumerate(plan) if line.kind not in ("function", "pass")]
    names = [staged(plan[line.function].place) for line in plan]
    described = ";".join(
        f"{protocol.quote(name)},{line.place.line},'{line.kind}',{line.function + 1},{line.loop + 1},{line.opens + 1},"
        f"{line.last + 1},{_cell([look.text for look in line.before])},{_cell(line.sets)}"
        for name, line in zip(names, plan, strict=True)
    )
    limits = ",".join(f"'{name}',{count}" for name, count in vars(bounds).items())
    # Files in private/ take breakpoints only from this frame. A line that cannot take one is left out.
    breakpoints = "".join(
        f"try, pyport_line = dbstop('in',{protocol.quote(names[k])},'at','{line.place.line}',"
        f"'if','pyport_trace({k + 1})'); end\n"
        for k, line in stops
    )
    clearing = "".join(f"try, dbclear({protocol.quote(name)}); end\n" for name in dict.fromkeys(names))
    start = f"pyport_trace('start', {{{described}}}, struct({limits}));\n"
    return f"{start}{breakpoints}{call}\n{clearing}pyport_reply(pyport_try(@pyport_trace, 2, {{'end'}}));\n"


def _cell(texts: Sequence[str]) -> str:
    return "{" + ",".join(map(protocol.quote, texts)) + "}"


class _Function:
    def __init__(self, planner: Planner, file: str, source: str, block: Block) -> None:
        self.planner, self.file, self.source, self.block = planner, file, source, block
        head, sign = block.head.tokens, block.head.assignment or 0
        self.outputs = [token.text for token in head[:sign] if token.kind == "name"]
        self.name, *self.parameters = [token.text for token in head[sign:] if token.kind == "name"] or [""]
        statements = [node for node in walk(block.body, into_functions=False) if isinstance(node, Statement)]
        self.variables = {*self.parameters, *(name for each in statements for name in each.sets)}
        self.callable = {*_PURE.split(), *self.variables}
        for each in statements:
            if any(token.text == "@" for token in each.tokens) and not self._is_pure(each.tokens, _own_names(each)):
                self.callable -= set(each.sets)

    def read(self) -> None:
        outer = self.planner.begin_function(Place(self.file, None, self.block.line), self.name, self.parameters)
        self._body(self.block.body)
        self.planner.governor = -1
        # Octave ends a function that has no `end` with a statement of its own.
        end = self.block.closer.line if self.block.closer else self.block.last_line + 1
        self._returning(self.planner.add(Place(self.file, None, end), end, "return"))
        self.planner.end_function(outer)

    def _returning(self, line: Line) -> None:
        if line.kind == "return":
            line.before = [Look(name, (name,), is_output=True) for name in self.outputs]

    def _body(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            if isinstance(node, Statement):
                self._statement(node)
            elif node.keyword in ("for", "parfor", "while"):
                outer = self.planner.begin_loop(self._statement(node.head), node.head.sets)
                self._body(node.body)
                self.planner.end_loop(outer)
            elif node.keyword != "function":
                self._branches(node)

    def _branches(self, block: Block) -> None:
        planner, governor, first = self.planner, self.planner.governor, len(self.planner.lines)
        for clause in block.clauses:
            test = planner.governor
            if clause.head.keyword in _KINDS:
                test = planner.governor = planner.position(self._statement(clause.head))
            self._body(clause.body)
            planner.governor = test
        if block.closer and block.closer.keyword == "until":
            self._statement(block.closer)
        planner.end_test(first, governor)

    def _statement(self, statement: Statement) -> Line:
        place = Place(self.file, None, statement.line)
        line = self.planner.add(place, statement.last_line, _KINDS.get(statement.keyword, "plain"))
        tokens, sign = statement.tokens, statement.assignment
        line.jumps |= statement.keyword in ("break", "continue", "return")
        if statement.keyword == "return":
            self._returning(line)
            return line
        expression = tokens[1:] if sign is None else tokens[sign + 1 :]
        if statement.keyword in ("for", "parfor") and sign and tokens[sign].depth:
            expression = expression[:-1]  # the bracket of `for (k = 1:n)`
        in_part = bool(sign) and not statement.keyword and any(token.text in "({" for token in tokens[:sign])
        if statement.keyword in _KINDS or (sign and not statement.keyword):
            parts = list(self._parts(expression)) if len(expression) <= _LONGEST_EXPRESSION else []
            if not (statement.keyword or in_part) and tokens[sign or 0].text == "=":
                parts = [part for part in parts if len(part) < len(expression)]  # the variable will hold the whole
            looks = [self._look(part) for part in parts if self._is_pure(part)]
            # What an earlier statement on this line sets does not have its value yet.
            extend(line.before, [look for look in looks if not set(look.reads) & set(line.sets)][:MOST_PARTS])
        extend(line.reads, [name for name in statement.reads if name in self.variables])
        indexed = {token.text for token, following in pairwise(tokens) if following.text == "("}
        extend(line.picks, [name for name in line.reads if name in indexed])
        extend(line.calls, [name for name in statement.reads if name not in self.variables])
        passed: set[Token] = set()
        for position, (name, bracket) in enumerate(pairwise(tokens)):
            if name.kind == "name" and name.text not in self.callable and bracket.text == "(":
                arguments = _arguments(tokens[position + 1 :])
                line.note_call(name.text, [[token.text for token in argument] for argument in arguments])
                passed.update(token for argument in arguments for token in argument)
        kept = {
            token.text for token in tokens[int(not in_part and tokens[sign or 0].text == "=") :] if token not in passed
        }
        line.only_passed = [name for name in line.reads if name not in kept]
        line.numbers += [
            float(token.text) for token in tokens if re.fullmatch(r"[\d.]*\d\.?([eE][-+]?\d+)?", token.text)
        ]
        if not statement.keyword:
            extend(line.sets, _targets(statement))
            line.in_part |= in_part
        return line

    def _look(self, part: Sequence[Token]) -> Look:
        reads = dict.fromkeys(token.text for token in part if token.kind == "name" and token.text in self.variables)
        return Look(self.source[part[0].start : part[-1].end], tuple(reads))

    def _is_pure(self, tokens: Sequence[Token], also: Collection[str] = ()) -> bool:
        changes = any(token.text in ("++", "--", "+=", "-=", "*=", "/=") for token in tokens)
        changes |= not also and any(token.text in ("=", "@") for token in tokens)
        return not changes and all(t.kind != "name" or t.text in self.callable or t.text in also for t in tokens)

    def _parts(self, tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
        """The expressions within this one, in the order of their evaluation, and then itself."""
        if len(tokens) < 2 or tokens[0].text == "@":
            return
        depth = tokens[0].depth
        outer = [k for k, token in enumerate(tokens) if token.depth == depth]
        binary = [k for k in outer if k and tokens[k].kind == "operator" and tokens[k - 1].kind in VALUE_ENDS]
        cuts = next(filter(None, ([k for k in binary if tokens[k].text in level] for level in _OPERATORS)), [])
        if cuts and tokens[cuts[0]].text != ":":
            pieces = [tokens[: cuts[-1]], tokens[cuts[-1] + 1 :]]
        elif cuts:
            pieces = [tokens[start + 1 : end] for start, end in pairwise([-1, *cuts, len(tokens)])]
        elif tokens[0].kind == "operator":
            pieces = [tokens[1:]]
        elif tokens[-1].kind == "transpose":
            pieces = [tokens[:-1]]
        elif tokens[-1].kind == "close" and len(outer) > 1 and tokens[0].text not in self.variables:
            pieces = _arguments(tokens[outer[-2] :])
        else:
            pieces = []  # within an index, `end` and `:` mean nothing on their own
        for piece in pieces:
            yield from self._parts(piece)
        if not (len(outer) == 2 and tokens[0].text == "("):
            yield tokens


def _arguments(tokens: Sequence[Token]) -> list[Sequence[Token]]:
    """The items within the bracket that the first token opens."""
    depth = tokens[0].depth
    end = next((k for k, token in enumerate(tokens) if k and token.depth <= depth), len(tokens))
    commas = [k for k, token in enumerate(tokens[:end]) if token.kind == "separator" and token.depth == depth + 1]
    return [tokens[start + 1 : stop] for start, stop in pairwise([0, *commas, end])]


def _own_names(statement: Statement) -> set[str]:
    """The variable that holds an anonymous function, and that function's parameters."""
    names, within = set(statement.sets), False
    for before, token in pairwise(statement.tokens):
        within = (before.text, token.text) == ("@", "(") or (within and token.kind != "close")
        if within:
            names.add(token.text)
    return names


def _targets(statement: Statement) -> list[str]:
    """The variables that it sets, or the field in `s.total = ...`."""
    tokens = statement.tokens
    if statement.assignment and len(tokens) > 3 and tokens[2].kind == "field":
        return ["".join(token.text for token in tokens[:3])]
    return statement.sets

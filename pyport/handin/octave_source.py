"""One .m file: what it defines, and which other files it asks for."""

import posixpath
import re
from functools import cached_property

from pyport.bridge import lexer, mfile
from pyport.bridge.statements import Block, Node, Statement, parse, walk


def simple_statements(node: Node) -> list[Statement]:
    return [each for each in walk([node]) if isinstance(each, Statement)]


def is_function(node: Node) -> bool:
    return isinstance(node, Block) and node.keyword == "function"


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path.replace("\\", "/")))[0]


def anonymous_parameters(statement: Statement) -> list[str] | None:
    """Those of `f = @(a, b) ...`; None for any other statement."""
    tokens = statement.tokens
    if statement.keyword or [token.text for token in tokens[1:4]] != ["=", "@", "("]:
        return None
    end = next((k for k, token in enumerate(tokens) if token.kind == "close"), 0)
    return [token.text for token in tokens[4:end] if token.kind != "separator"]


def script_run_by(statement: Statement) -> str:
    """The name in `setup`, `setup()`, `run setup.m` or `source('setup.m')`, if there is a script of that name."""
    first, *rest = (token for token in statement.tokens if token.kind not in ("open", "close") or not token.depth)
    if first.text in ("run", "source") and statement.assignment is None:
        return next((stem_of(lexer.text_of(t)) for t in reversed(rest) if t.kind in ("string", "word")), "")
    return first.text if first.kind == "name" and all(token.text in ("(", ")") for token in rest) else ""


class Source:
    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text
        self.top = parse(text)
        self.is_class = bool(self.top) and text.startswith("classdef ", self.top[0].start)
        if self.is_class:
            self.top = []
        outside = walk(self.top, into_functions=False)
        self.functions = [f for f in outside if isinstance(f, Block) and is_function(f) and mfile.signature_of(f).name]
        self.main = self.functions[0] if self.functions and self.functions[0] is self.top[0] else None
        # `octave file.m` runs the statements that follow a file's functions.
        has_statements = any(not is_function(node) and node.keyword not in lexer.CLOSERS for node in self.top)
        self.is_script = not self.is_class and (has_statements or not self.main)
        anonymous = [n for n in self.top if isinstance(n, Statement) and anonymous_parameters(n) is not None]
        self.definitions: list[Node] = sorted([*self.functions, *anonymous], key=lambda node: node.start)
        self.loops = [node for node in walk(self.top) if isinstance(node, Block) and node.is_loop]

    def name_of(self, definition: Node) -> str:
        """Octave calls a function file by the file's name, unless a download has spoilt that."""
        if isinstance(definition, Statement):
            return definition.tokens[0].text
        stem = stem_of(self.file)
        if definition is self.main and not self.is_script and re.fullmatch(r"[A-Za-z]\w*", stem, re.ASCII):
            return stem
        return mfile.signature_of(definition).name

    @cached_property
    def statements(self) -> list[Statement]:
        return [node for node in walk(self.top) if isinstance(node, Statement)]

    @cached_property
    def variables(self) -> set[str]:
        parameters = {name for function in self.functions for name in mfile.signature_of(function).parameters}
        return parameters.union(*(statement.sets for statement in self.statements))

    @cached_property
    def mentions(self) -> set[str]:
        """Every name that may be a function's. A string may be one, as in feval('f')."""
        tokens = (token for each in self.statements if each.keyword != "function" for token in each.tokens)
        return {lexer.text_of(token) for token in tokens if token.kind in ("name", "string")}

    @cached_property
    def scripts_run(self) -> set[str]:
        return {script_run_by(statement) for statement in self.statements} - self.variables - {""}

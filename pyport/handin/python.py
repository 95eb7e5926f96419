"""The definitions in a Python hand-in."""

import ast
import base64
import posixpath
import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from pyport.handin import python_text
from pyport.handin.definition import Contents, Definition, Parameter
from pyport.handin.files import HandIn, limit_size
from pyport.handin.slicing import Module, Slice
from pyport.handin.statement import root_name
from pyport.result import Excerpt, Finding, Place
from pyport.sandbox.calls import PythonProgram

_SMALL_DATA = 2**16  # sent even if no statement names it, since a name can be put together from parts
# Python 2's operators, literals, statements and tabs among spaces, and what only newer Pythons read.
_OTHER_VERSION = re.compile(
    r"<>|`|\b(\d+L|0\d+)\b|\bur['\"]|\b(except|raise) [^\n:(]{0,200},|\bexec |(lambda|def \w+\([^)\n]{0,200})\s*\("
    r"|\A(?=(?s:.*)^\t)(?=(?s:.*)^ )|^( +\t|\t+ )|\bf['\"]|def \w+\[",
    re.MULTILINE,
)
_ARITHMETIC = {"dot", "matmul", "multiply", "subtract", "sum", "mean", "exp", "square", "power", "einsum"}


def read(handin: HandIn, data: Mapping[str, bytes]) -> Contents:
    """`data` is the exercise's, with its main file first."""
    modules, problems = {}, []
    for file, content in sorted((handin.library | handin.code).items()):
        try:
            if not file.lower().endswith(".m"):
                modules[file] = Module(file, python_text.cells(file, content))
        except ValueError as error:
            problems.append(Finding("unreadable", f"{file} cannot be read: {error}.", Place(file)))
    texts = {(module.file, cell): text for module in modules.values() for cell, text in module.cells}
    limit_size(texts.values())
    own = [module for file, module in modules.items() if file in handin.code]
    definitions = [
        PythonDefinition(modules, module, position, data, handin.data)
        for module in own
        for position, statement in enumerate(module.statements)
        if statement.function
    ]
    uses_pandas = any(module.mentioning("pandas") for module in own)
    return Contents(definitions, texts, uses_pandas, problems, handin.left_beside)


class PythonDefinition(Definition):
    is_python = True

    def __init__(
        self,
        modules: dict[str, Module],
        module: Module,
        position: int,
        exercise_data: Mapping[str, bytes],
        own_data: Mapping[str, bytes],
    ) -> None:
        self._modules, self._module, self._position = modules, module, position
        self._exercise_data, self._own_data = exercise_data, own_data
        self._statement = statement = module.statements[position]
        assert statement.function
        self.name, self._tree = statement.function
        self.place = Place(module.file, statement.cell, statement.line)
        self.parameters = _parameters(self._tree, statement.source)
        self.is_python2, self.is_nested, self.is_parsed = module.is_python2, statement.nested, bool(self._tree)
        self._slices: dict[frozenset[str], Slice] = {}
        self._programs: dict[frozenset[str], PythonProgram] = {}

    @property
    def excerpt(self) -> Excerpt:
        lines = dict(self._module.cells)[self.place.cell].split("\n")[self._statement.line - 1 :]
        return Excerpt(self.place, lines[: self._statement.source.count("\n") + 1])

    @cached_property
    def computes(self) -> bool:
        if self._tree is None:
            return bool(
                re.search(r"[-+*/@]", re.sub(r"(?s)\"{3}.*?\"{3}|'{3}.*?'{3}|#[^\n]*", "", self._statement.source))
            )
        nodes = list(ast.walk(self._tree))
        if any(isinstance(node, ast.Assign) and getattr(node.value, "value", None) is ... for node in nodes):
            return False
        read = {node.id for node in nodes if isinstance(node, ast.Name)}
        delegates = all(parameter.name in read for parameter in self.parameters) and any(
            statement.function and statement.function[0] in read for statement in self._module.statements
        )
        return delegates or any(map(_is_arithmetic, nodes))

    @cached_property
    def _uses(self) -> tuple[list[int], int]:
        """The statements that call this very definition, and where another takes its name."""
        statements = self._module.statements
        later = [k for k in self._module.mentioning(self.name) if k > self._position]
        end = next((k for k in later if (statements[k].function or "?")[0] == self.name), len(statements))
        return [k for k in self._module.uses(self.name) if self._position < k < end], end

    def _data_at(self, position: int) -> str | None:
        """The exercise's data file that was last named before a statement."""
        return next((name for k, name in reversed(self._data_mentions) if k <= position), None)

    @cached_property
    def _data_mentions(self) -> list[tuple[int, str]]:
        stems = {name: posixpath.splitext(posixpath.basename(name))[0] for name in [*self._exercise_data][::-1]}
        mentions = [(k, name) for name, stem in stems.items() for k in self._module.mentioning(stem)]
        return sorted(mentions, key=lambda pair: pair[0])

    @property
    def is_for_other_data(self) -> bool:
        uses = self._uses[0] or [self._position]
        return all(self._data_at(use) not in (None, next(iter(self._exercise_data), None)) for use in uses)

    @cached_property
    def _importers(self) -> list[Module]:
        stem = posixpath.splitext(posixpath.basename(self._module.file))[0]
        others = (module for module in self._modules.values() if module is not self._module)
        return [m for m in others if any(m.statements[k].is_import for k in m.mentioning(stem)) and m.uses(self.name)]

    @property
    def is_imported(self) -> bool:
        return bool(self._importers)

    @property
    def is_called(self) -> bool:
        return bool(self._uses[0]) or self.is_imported

    @property
    def is_garbled(self) -> bool:
        chosen = [(module, module.statements[k]) for module, ks in self._slice().chosen.items() for k in ks]
        return any(
            s.function and s.node is None and not (module.is_python2 or _OTHER_VERSION.search(s.source))
            for module, s in chosen
        )

    def own_call(self) -> PythonProgram | None:
        calls = [(self._module, use) for use in self._uses[0]] + [(m, m.uses(self.name)[0]) for m in self._importers]
        for module, use in calls[:1]:
            chosen = Slice(self._modules, frozenset())
            chosen.build(module, use, use, use)
            return self._program(chosen, module, None)
        return None

    def _slice(self, supplied: frozenset[str] = frozenset()) -> Slice:
        if supplied not in self._slices:
            uses, end = self._uses
            alike = [use for use in uses if self._data_at(use) == self._data_at(uses[0])]
            if not alike:  # never called: stop before the author turns to another data set
                others = (None, self._data_at(self._position), next(iter(self._exercise_data), None))
                alike = [next((k for k in range(self._position, end) if self._data_at(k) not in others), end)]
            self._slices[supplied] = Slice(self._modules, supplied)
            self._slices[supplied].build(self._module, self._position, alike[0], alike[-1])
        return self._slices[supplied]

    @cached_property
    def needs(self) -> Collection[str]:
        chosen = self._slice().chosen
        return {word for module in chosen for k in chosen[module] for word in module.statements[k].words}

    @property
    def variables(self) -> Collection[str]:
        return self._slice().variables

    def program(self, supplied: frozenset[str] = frozenset()) -> PythonProgram:
        if supplied not in self._programs:
            self._programs[supplied] = self._program(self._slice(supplied), self._module, self.name)
        return self._programs[supplied]

    def _program(self, chosen: Slice, entry: Module, function: str | None) -> PythonProgram:
        units: dict[tuple[str, int | None], int] = {}
        modules: dict[str, Any] = {}
        words: set[str] = set()
        for module, positions in chosen.chosen.items():
            listed = []
            for statement in (module.statements[position] for position in sorted(positions)):
                source, line = statement.runnable
                unit = units.setdefault((module.file, statement.cell), len(units))
                listed.append((source, unit, line, sorted(statement.names.sets)))
                words |= statement.words
            division = any("__future__" in module.statements[k].words for k in module.mentioning("division"))
            modules[module.file] = {
                "statements": listed,
                "imports": chosen.imports[module],
                "division": division,
            }
        named = {word.lower() for word in words}
        data = {posixpath.basename(k).lower(): v for k, v in {**self._exercise_data, **self._own_data}.items()}
        files = {
            name: base64.b64encode(content).decode()
            for name, content in data.items()
            if len(content) <= _SMALL_DATA or set(re.findall(r"[^\W\d]\w*", name)) <= named
        }
        main = next((posixpath.basename(name).lower() for name in self._exercise_data), None)
        description = {
            "entry": entry.file,
            "name": function,
            "modules": modules,
            "words": sorted(words),
            "files": files,
            "fallback": main,
        }
        return PythonProgram(description, [Place(*unit) for unit in units])

    def place_of_output(self, position: int) -> Place:
        nodes = list(ast.walk(self._tree)) if self._tree else []
        returns = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
        if not returns:
            return self.place
        returned = max(returns, key=lambda node: node.lineno)
        items = returned.elts if isinstance(returned, ast.Tuple | ast.List) else [returned]
        if position >= len(items):
            return Place(self.place.file, self.place.cell, returned.lineno + self._statement.offset)
        name = root_name(items[position])
        in_loops = [inner for node in nodes if isinstance(node, ast.For | ast.While) for inner in ast.walk(node)]
        lines = _lines_setting(name, in_loops) or _lines_setting(name, nodes) or [items[position].lineno]
        return Place(self.place.file, self.place.cell, max(lines) + self._statement.offset)


def _lines_setting(name: str | None, nodes: list[ast.AST]) -> list[int]:
    targets: list[ast.expr] = []
    for node in nodes:
        match node:
            case ast.Name(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()) | ast.Attribute(attr="append"):
                targets.append(node)
    return [target.lineno for target in targets if name and root_name(target) == name]


def _is_arithmetic(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(op=ast.Mod() | ast.FloorDiv()) | ast.BinOp(left=ast.List()):
            return False
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant()):  # counting, as in range(1, n + 1)
            return False
        case ast.BinOp() | ast.AugAssign(value=ast.BinOp() | ast.Name() | ast.Call()):
            return True
    return isinstance(node, ast.Attribute) and node.attr in _ARITHMETIC


def _parameters(tree: ast.FunctionDef | ast.Lambda | None, source: str) -> tuple[Parameter, ...]:
    if tree is None:
        listed = re.findall(r"(?:^|,)\s*(\w+)\s*(=?)", source.partition("(")[2].partition(")")[0])
        return tuple(Parameter(name, bool(default)) for name, default in listed)
    arguments = tree.args
    positional = arguments.posonlyargs + arguments.args
    required = len(positional) - len(arguments.defaults)
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return (
        *(Parameter(argument.arg, k >= required) for k, argument in enumerate(positional)),
        *(Parameter(argument.arg, default is not None, True) for argument, default in keywords),
    )

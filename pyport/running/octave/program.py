"""One of a hand-in's programs, made ready to run: its steps, and the function files that they can call."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pyport.bridge import mfile, protocol
from pyport.bridge.statements import Block, Node, Statement, walk
from pyport.handin.code import Code, Definition, Loop
from pyport.handin.octave_source import Source, is_function, script_run_by, stem_of
from pyport.result import Place
from pyport.running.octave.instrument import SITES_PER_FILE, Probes, functions_text, script_text
from pyport.running.octave.stand_ins import stand_ins

_MOST_STEPS = 20_000


class Outline:
    """A hand-in's syntax, with a number for each of its definitions and loops."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.sources = {file: Source(file, text) for (file, _), text in code.texts.items()}
        nodes = [node for source in self.sources.values() for node in source.definitions]
        nodes += [node for source in self.sources.values() for node in source.loops]
        self.blocks: list[Definition | Loop] = [*code.definitions, *code.loops]
        self.nodes = dict(zip(self.blocks, nodes, strict=True))
        self.numbers = {node: number for number, node in enumerate(nodes)}

    def number(self, block: Definition | Loop) -> int:
        return self.numbers[self.nodes[block]]


@dataclass(frozen=True)
class Step:
    """A top-level statement. That of a driver is the call of its function."""

    source: Source
    node: Node

    @property
    def place(self) -> Place:
        return Place(self.source.file, None, self.node.line)


class Program:
    def __init__(self, outline: Outline, start: str) -> None:
        self.outline, self.start = outline, start
        self.sources = [outline.sources[file] for file in outline.code.programs[start]]
        files = {source.file for source in self.sources}
        self.definitions = [each for each in outline.code.definitions if each.place.file in files]
        self.mentions = {name for source in self.sources for name in source.mentions | source.scripts_run}
        self.scripts = {stem_of(source.file): source for source in reversed(self.sources) if source.is_script}
        self.steps = self._steps(self.sources[0], ())

    def _steps(self, source: Source, running: Sequence[Source]) -> list[Step]:
        if source.main and not source.is_script:
            return [] if mfile.signature_of(source.main).parameters else [Step(source, source.main)]
        steps: list[Step] = []
        for node in source.top:
            name = script_run_by(node) if isinstance(node, Statement) else ""
            other = self.scripts.get(name) if name in source.scripts_run else None
            if other and other not in (source, *running) and len(running) < 3 and len(steps) < _MOST_STEPS:
                steps += self._steps(other, (source, *running))
            elif not is_function(node):
                steps.append(Step(source, node))
        return steps

    @cached_property
    def named(self) -> dict[str, tuple[Source, Block]]:
        """The function that each name calls. Those in scripts come before files, and the last of them wins."""
        files = [(source, source.main) for source in reversed(self.sources) if source.main and not source.is_script]
        named = {mfile.signature_of(main).name: (source, main) for source, main in files}
        named |= {source.name_of(main): (source, main) for source, main in files}
        for source in reversed(self.sources):
            named |= {source.name_of(f): (source, f) for f in source.functions if source.is_script}
        return named

    def is_replaced(self, definition: Definition) -> bool:
        """Whether a script's function gave way to a later one of the same name."""
        node, source = self.outline.nodes[definition], self.outline.sources[definition.place.file or ""]
        return is_function(node) and source.is_script and self.named[definition.name][1] is not node

    def handle(self, definition: Definition) -> str:
        """An expression for a function, in this program's scope."""
        if self._has_its_name(definition):
            return f"@{definition.name}"
        return f"pyport_handle{self.outline.number(definition)}()"

    def staged_name(self, called: Definition, function: Place) -> str:
        """The staged file in which the function at a place runs, when this definition is called."""
        if function.file == called.place.file and not self._has_its_name(called):
            return f"pyport_handle{self.outline.number(called)}"
        found = (
            name
            for name, (source, node) in self.named.items()
            if source.file == function.file and name == source.name_of(node)
            if not source.is_script or node.line == function.line
        )
        return next(found, "pyport_unstaged")

    def _has_its_name(self, definition: Definition) -> bool:
        return definition.name in self.named and self.named[definition.name][1] is self.outline.nodes[definition]

    @cached_property
    def origins(self) -> dict[str, str]:
        """The hand-in's file for each staged one."""
        origins = {name: source.file for name, (source, _) in self.named.items()}
        return origins | {f"pyport_handle{self.outline.number(d)}": d.place.file or "" for d in self.definitions}

    def site(self, number: int) -> Place:
        file, line = divmod(number, SITES_PER_FILE)
        return Place(self.sources[file].file, None, line)

    def step_texts(self, probes: Probes) -> list[str]:
        texts = []
        for step in self.steps:
            if is_function(step.node):
                texts.append(f"pyport_site = {step.node.line}; {step.source.name_of(step.node)}();")
            else:
                texts.append(self._earlier_functions(step) + self._script_text(step.source, [step.node], probes))
        return texts

    def _earlier_functions(self, step: Step) -> str:
        """Until a script defines a function again, a variable of its name holds the earlier one."""
        code = ""
        for name in self._defined_twice:
            defined = [f for f in step.source.functions if step.source.name_of(f) == name and f.start < step.node.start]
            if name in step.source.variables:
                continue
            if defined and defined[-1] is not self.named[name][1]:
                code += f"{name} = pyport_handle{self.outline.numbers[defined[-1]]}(); "
            elif defined:
                code += f"builtin('clear', '-v', '{name}'); "
        return code

    @cached_property
    def _defined_twice(self) -> list[str]:
        return sorted({definition.name for definition in self.definitions if self.is_replaced(definition)})

    @cached_property
    def _staged(self) -> set[str]:
        return {*self.named, *stand_ins(self.mentions)}

    def _script_text(self, source: Source, nodes: Sequence[Node], probes: Probes) -> str:
        return script_text(source, nodes, probes, self.sources.index(source), self._staged) if nodes else ""

    def files(self, probes: Probes) -> dict[str, str]:
        """The source of each file to stage, by the name that calls it."""
        files = stand_ins({*self.mentions, "pyport_script"})
        for name, script in self.scripts.items():
            if name.isascii() and name.isidentifier() and any(name in source.scripts_run for source in self.sources):
                text = protocol.quote(self._script_text(script, script.top, probes))
                files[name] = f"function {name}()\nevalin('caller', {text});\nend\n"
        for name, (source, function) in self.named.items():
            if name in self.mentions or name == source.name_of(function):
                files[name] = _function_text(source, function, probes)
        for definition in self.definitions:
            node, source = self.outline.nodes[definition], self.outline.sources[definition.place.file or ""]
            if isinstance(node, Block) and not self._has_its_name(definition):
                # Only a function in the same file can reach a subfunction.
                name = f"pyport_handle{self.outline.numbers[node]}"
                giver = f"function f = {name}(), f = @{mfile.signature_of(node).name}; {'end; ' * bool(node.closer)}"
                files[name] = _function_text(source, node, probes, giver)
        return files


def _function_text(source: Source, function: Block, probes: Probes, before: str = "") -> str:
    """A function file, or one function out of a script, on its own line numbers."""
    nodes = [function] if source.is_script else source.top
    if matlab_only := next((node for node in walk(nodes) if node.keyword == "arguments"), None):
        refusal = "error('pyport:outdated', 'only MATLAB can run an arguments block');"
        return "\n" * (matlab_only.line - 1) + f"function varargout = unreadable(varargin), {refusal} end\n"
    return "\n" * (nodes[0].line - 1) + before + functions_text(source, nodes, probes) + "\n"

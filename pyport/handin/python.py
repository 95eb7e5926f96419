"""The code of a Python hand-in: its modules, what they import of one another, and their functions and loops."""

import ast
import posixpath
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from pyport.findings import finding
from pyport.handin import notebook, python2, python_facts, python_text
from pyport.handin.code import Code, Definition, Loop, Parameter
from pyport.handin.files import HandIn, limit_size
from pyport.handin.python_text import Piece
from pyport.result import Place

_NEVER_SHADOWED_FROM_AFAR = {*sys.stdlib_module_names, "numpy", "pandas", "scipy", "matplotlib", "sklearn"}


@dataclass(eq=False)
class Module:
    file: str  # by which it is imported
    texts: list[tuple[Place, str]]  # the Python of the file, or of each cell
    version: int | None = None  # of the Python that last ran a notebook
    imports: dict[str, str] = field(default_factory=dict)  # the hand-in's files, by its dotted names for them

    @cached_property
    def pieces(self) -> list[tuple[Place, Piece]]:
        return [(unit, piece) for unit, text in self.texts for piece in python_text.pieces(text)]

    @cached_property
    def statements(self) -> list[tuple[Place, ast.stmt, str]]:
        """Every statement at any depth, with the class in which it stands directly."""
        return [(unit, *found) for unit, piece in self.pieces if piece.tree for found in _statements(piece.tree, "")]

    @property
    def trees(self) -> list[ast.Module]:
        return [piece.tree for _, piece in self.pieces if piece.tree]

    @cached_property
    def seems_python2(self) -> bool:
        if self.version:
            return self.version == 2
        old_names = any(re.search("xrange|raw_input", text) for _, text in self.texts)
        return any(p.was_python2 for _, p in self.pieces) or (old_names and python2.calls_its_built_ins(self.trees))

    @property
    def has_main_guard(self) -> bool:
        tests = (node.test for tree in self.trees for node in tree.body if isinstance(node, ast.If))
        return any(getattr(getattr(test, "left", None), "id", "") == "__name__" for test in tests)


@dataclass
class PythonCode(Code):
    modules: Mapping[str, Module] = field(default_factory=dict)

    def is_python2(self, program: str) -> bool:
        """One Python runs all of a program's files."""
        modules = [self.modules[file] for file in self.programs[program]]
        if modules[0].version == 3 or not any(module.seems_python2 for module in modules):
            return False
        return not any(python2.needs_python3(module.trees) for module in modules)


def read(handin: HandIn, data: Mapping[str, bytes]) -> PythonCode:
    """`data` is the exercise's, with its main file first."""
    modules: dict[str, Module] = {}
    texts: dict[tuple[str, int | None], str] = {}
    labels: dict[tuple[str, int | None], str] = {}
    problems = []
    for file, content in sorted((handin.library | handin.code).items()):
        try:
            if file.lower().endswith(".ipynb"):
                cells, version = notebook.read(content)
                texts |= {(file, cell.number): cell.text for cell in cells}
                labels |= {(file, cell.number): cell.label for cell in cells}
                modules |= _notebook_modules(file, cells, version)
            elif not file.lower().endswith(".m"):
                texts[file, None] = python_text.decode(content)
                modules.setdefault(file, Module(file, [(Place(file), texts[file, None])]))
        except ValueError as error:
            problems.append(finding("unreadable", Place(file), file=file, why=error))
    limit_size(texts.values())
    programs = _programs(modules, [file for file in modules if file in handin.code])
    used = _used(modules, programs)
    return PythonCode(
        language="python",
        texts=texts,
        definitions=[definition for module in used for definition in _definitions(module)],
        loops=[loop for module in used for loop in _loops(module)],
        programs=programs,
        data={posixpath.basename(name).lower(): content for name, content in {**data, **handin.data}.items()},
        main_data=next((posixpath.basename(name).lower() for name in data), None),
        neighbours=set(handin.library) - set(handin.code),
        left_beside=handin.left_beside,
        ages=handin.ages,
        problems=problems,
        labels=labels,
        modules=modules,
    )


def with_texts(code: PythonCode, texts: Mapping[Place, str]) -> PythonCode:
    """The same hand-in, with other Python in some of its files or cells."""
    modules = {
        file: replace(module, texts=[(unit, texts.get(unit, text)) for unit, text in module.texts])
        for file, module in code.modules.items()
    }
    for file, module in modules.items():
        module.version = module.version or (2 if code.modules[file].seems_python2 else None)
    used = _used(modules, code.programs)
    return replace(
        code,
        texts={**code.texts, **{(unit.file or "", unit.cell): text for unit, text in texts.items()}},
        definitions=[definition for module in used for definition in _definitions(module)],
        loops=[loop for module in used for loop in _loops(module)],
        modules=modules,
    )


def _used(modules: Mapping[str, Module], programs: Mapping[str, Sequence[str]]) -> list[Module]:
    return [modules[file] for file in modules if any(file in files for files in programs.values())]


def _notebook_modules(file: str, cells: Sequence[notebook.Cell], version: int | None) -> dict[str, Module]:
    """The notebook, and the modules that its cells write."""
    modules = {file: Module(file, [], version)}
    for cell in cells:
        target = posixpath.join(posixpath.dirname(file), cell.writes) if cell.writes else file
        if target == file or target.endswith(".py"):
            module = modules.setdefault(target, Module(target, [], version))
            module.texts.append((Place(file, cell.number), cell.python))
    return modules


def _programs(modules: Mapping[str, Module], own: Sequence[str]) -> dict[str, list[str]]:
    reached = {file: [file] for file in own}
    linked: set[str] = set()
    for files in reached.values():
        for file in files:
            if file not in linked:
                linked.add(file)
                _link(modules[file], modules)
            files += [other for other in dict.fromkeys(modules[file].imports.values()) if other not in files]

    def is_only_imported(file: str) -> bool:
        importers = (other for other in own if file in reached[other] and other not in reached[file])
        return any(importers) and not modules[file].has_main_guard

    return {file: files for file, files in reached.items() if not is_only_imported(file)}


def _link(module: Module, modules: Mapping[str, Module]) -> None:
    for _, node, _ in module.statements if len(modules) > 1 else ():
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (node.module or "")
            names = [base, *(f"{base}{'.' * bool(node.module)}{alias.name}" for alias in node.names)]
        module.imports |= {name: file for name in names if (file := _resolved(name, module.file, modules))}


def _resolved(name: str, importer: str, modules: Mapping[str, Module]) -> str | None:
    """The nearest file that a dotted name can mean. Its package may be a folder above the hand-in."""
    parts = [part for part in name.split(".") if part]
    folder = posixpath.dirname(importer)
    if parts and parts[0] in _NEVER_SHADOWED_FROM_AFAR:
        beside = posixpath.join(folder, *parts) + ".py"
        return beside if beside in modules and beside != importer else None
    for start in range(len(parts)):
        tail = "/" + "/".join(parts[start:])
        endings = (f"{tail}.py", f"{tail}/__init__.py", f"{tail}.ipynb")
        fitting = [file for file in modules if f"/{file}".endswith(endings) and file != importer]
        if fitting:
            return max(fitting, key=lambda f: (f.endswith(".py"), len(posixpath.commonprefix([f, importer])), -len(f)))
        if "/".join(parts[start : start + 1]) + ".py" in modules:  # a name in that module, and not a file
            break
    return None


def _statements(parent: ast.AST, owner: str) -> Iterator[tuple[ast.stmt, str]]:
    for field_name in ("body", "handlers", "cases", "orelse", "finalbody"):
        for node in getattr(parent, field_name, ()):
            if isinstance(node, ast.stmt):
                yield node, owner
            yield from _statements(node, node.name if isinstance(node, ast.ClassDef) else "")


def _definitions(module: Module) -> list[Definition]:
    found = []
    for unit, node, owner in module.statements:
        function: python_facts.Function
        match node:
            case ast.FunctionDef(name=name):
                function = node
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() as function):
                pass
            case _:
                continue
        place, facts = replace(unit, line=node.lineno), partial(python_facts.of_function, function)
        found.append(Definition(place, node.end_lineno or 0, facts, name, python_facts.parameters(function), owner))
    for unit, piece in module.pieces:
        if piece.tree is None and (header := re.search(r"(?m)^def\s+(\w+)\s*\(([^)]*)", piece.text)):
            listed = re.findall(r"(?:^|,)\s*(\w+)\s*(=?)", header[2])
            parameters = tuple(Parameter(name, bool(default)) for name, default in listed)
            place, last_line = replace(unit, line=piece.line), piece.line + piece.text.rstrip().count("\n")
            facts = partial(python_facts.of_broken, piece.text)
            found.append(Definition(place, last_line, facts, header[1], parameters, syntax_error=piece.error))
    return sorted(found, key=lambda definition: (definition.place.cell or 0, definition.place.line))


def _loops(module: Module) -> list[Loop]:
    return [
        Loop(replace(unit, line=node.lineno), node.end_lineno or 0, partial(python_facts.of_loop, node))
        for unit, node, _ in module.statements
        if isinstance(node, ast.For | ast.While)
    ]

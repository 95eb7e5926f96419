"""Choose the statements that one function depends on, across a hand-in's modules."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from functools import cached_property

from pyport.handin import python_text
from pyport.handin.files import Refused
from pyport.handin.statement import Statement

_MOST_NEEDED = 1000
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "pandas", "scipy", "matplotlib", "sklearn"}


@dataclass(eq=False)
class Module:
    file: str
    cells: list[tuple[int | None, str]]
    _setters: dict[str, list[int]] = field(default_factory=dict)

    @cached_property
    def _parsed(self) -> list[tuple[list[Statement], bool]]:
        return [python_text.statements(text, cell) for cell, text in self.cells]

    @cached_property
    def statements(self) -> list[Statement]:
        every = [statement for found, _ in self._parsed for statement in found]
        taken = {statement.function[0] for statement in every if statement.function and not statement.nested}
        return [s for s in every if not (s.nested and s.function and s.function[0] in taken)]

    @property
    def is_python2(self) -> bool:
        return any(python2 for _, python2 in self._parsed)

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        mentions = defaultdict(list)
        for position, statement in enumerate(self.statements):
            for word in statement.words:
                mentions[word].append(position)
        return mentions

    def mentioning(self, name: str) -> list[int]:
        return self._mentions.get(name, [])

    def uses(self, name: str) -> list[int]:
        """The top-level statements that call a function, directly or through others."""
        names, uses = [name], set()
        for each in names:
            for position in self.mentioning(each):
                statement = self.statements[position]
                if statement.function and statement.function[0] not in names:
                    names.append(statement.function[0])
                elif not statement.is_definition and re.search(rf"(?m)^[^#\n]*\b{each}\s*\(", statement.source):
                    uses.add(position)
        return sorted(uses)

    def setters(self, name: str) -> list[int]:
        """The statements that set or alter a name, also by calling a function that declares it global."""
        if name not in self._setters:
            self._setters[name] = self._find_setters(name)
        return self._setters[name]

    def _find_setters(self, name: str) -> list[int]:
        found = set()
        for position in self.mentioning(name):
            statement = self.statements[position]
            if statement.function and statement.function[0] != name and "global" not in statement.words:
                continue
            if name in statement.names.sets or name in statement.changes:
                found.add(position)
            elif statement.function and name in statement.names.sets_when_called:
                found.update(self.uses(statement.function[0])[:1])
        return sorted(found)


def _limit(needed: Sized) -> None:
    if len(needed) > _MOST_NEEDED:
        raise Refused(f"Its functions depend on more than {_MOST_NEEDED:,} top-level statements.")


class Slice:
    """The statements behind one definition."""

    def __init__(self, modules: dict[str, Module], supplied: frozenset[str]) -> None:
        self._modules, self._supplied = modules, supplied
        self.chosen: dict[Module, set[int]] = defaultdict(set)
        self.imports: dict[Module, dict[str, str]] = defaultdict(dict)
        self.looked_up: dict[Module, set[str]] = defaultdict(set)
        self.variables: set[str] = set()  # read by functions, as opposed to by other top-level statements
        self._wanted: set[tuple[Module, str]] = set()

    def build(self, entry: Module, position: int, first_use: int, last_use: int) -> None:
        """Variables are taken as they stand at the function's first use, and helpers as at its last."""
        self._follow(entry, [(position, first_use)], last_use, is_entry=True)
        while wanted := set(self._imported()) - self._wanted:
            self._wanted |= wanted
            for module, name in sorted(wanted, key=lambda pair: (pair[0].file, pair[1])):
                end = len(module.statements)
                start = [(found, end) for found in self._resolve(module, name, end, end, False)]
                self._follow(module, start, end, is_entry=False)

    def _follow(self, module: Module, unread: list[tuple[int, int]], last_use: int, is_entry: bool) -> None:
        """Add statements, each with the point at which its functions are called, and what they need."""
        seen = set()
        unread += [(k, k) for k in module.mentioning("import") if module.statements[k].is_star]
        while unread:
            position, called_at = item = unread.pop()
            if item in seen:
                continue
            seen.add(item)
            _limit(seen)
            self.chosen[module].add(position)
            statement = module.statements[position]
            for name in statement.names.reads_now:
                found = self._resolve(module, name, position, position, is_entry)
                unread += [(k, position) for k in found if k != position]
            for name in statement.names.reads_when_called - (self._supplied if is_entry else set()):
                found = self._resolve(module, name, called_at, max(called_at, last_use), is_entry)
                unread += [(k, called_at) for k in found]
                setting = [module.statements[k] for k in found]
                if any(not (s.is_import or s.is_definition or s.imports) for s in setting):
                    self.variables.add(name)

    def _resolve(self, module: Module, name: str, before: int, helpers_before: int, is_entry: bool) -> list[int]:
        """The statements that give a name its value at a point or, failing any, the first one after it."""
        self.looked_up[module].add(name)
        _limit(module.setters(name))
        setters = [k for k in module.setters(name) if is_entry or not module.statements[k].guarded]
        earlier = [k for k in setters if k < (helpers_before if module.statements[k].is_definition else before)]
        found = []
        for position in reversed(earlier):
            found.append(position)
            statement = module.statements[position]
            submodule = statement.source.startswith(f"import {name}")  # `import a.b` adds to `import a`
            if statement.replaces and name in statement.names.sets and statement.node and not submodule:
                break
        return found or setters[:1]

    def _imported(self) -> Iterator[tuple[Module, str]]:
        """The names that the chosen statements take from the hand-in's other modules."""
        for module, positions in list(self.chosen.items()):
            statements = [module.statements[position] for position in positions]
            for dotted, name in (pair for statement in statements for pair in statement.imports):
                names: Iterable[str] = list(self.looked_up[module]) if name == "*" else [name or ""]
                inner = f"{dotted}{'' if dotted.endswith('.') else '.'}{name}"
                for key, whole in ((dotted, name is None), (inner, True)):
                    if (target := self._find(key, module)) is not None and target is not module:
                        self.imports[module][key] = target.file
                        self.chosen.setdefault(target, set())
                        if whole:
                            names = re.findall(r"\.(\w+)", "\n".join(s.source for s in statements))
                        yield from ((target, each) for each in names)

    def _find(self, dotted: str, importer: Module) -> Module | None:
        """The nearest file that an import can mean. Authors run from any folder, and edit sys.path."""
        level = len(dotted) - len(dotted.lstrip("."))
        folder, path = posixpath.dirname(importer.file), dotted[level:].replace(".", "/")
        beside = posixpath.normpath(posixpath.join(folder, "../" * max(level - 1, 0), path))
        for suffix in (".py", "/__init__.py", ".ipynb"):
            if module := self._modules.get((beside + suffix).removeprefix("./")):
                return module
        if level or dotted.split(".")[0] in _LIBRARIES:
            return None
        # The leading folders of `ex1.utils` may lie above what was handed in.
        for tail in (path, path.rpartition("/")[2]):
            endings = f"/{tail}.py", f"/{tail}/__init__.py"
            if files := [file for file in self._modules if f"/{file}".endswith(endings)]:
                return self._modules[max(files, key=lambda f: len(posixpath.commonprefix([f, importer.file])))]
        return None

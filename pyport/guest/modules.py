"""Run a hand-in's files as modules, one statement at a time, and serve their imports."""

from __future__ import annotations
import __future__

import ast
import builtins
import copy
import sys
import types

from . import data, dialects, failures, old_pandas, stand_ins
from .rewriting import Rewriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .watching import Watcher

_FLAGS = __future__.annotations.compiler_flag
_prepared: set[str] = set()


class Modules:
    """The modules of one run of one program."""

    def __init__(self, sources: dict[str, Any], program: dict[str, Any], watcher: Watcher) -> None:
        self.sources, self.program, self.watcher = sources, program, watcher
        self.loaded: dict[str, types.ModuleType] = {}
        self.builtins = {**vars(builtins), **dialects.builtins(program["python2"]), **stand_ins.quiet_builtins()}
        self.builtins.update(watcher.hooks(), __import__=self._import)
        self._imports: dict[int, dict[str, str]] = {}  # by the id of a module's namespace

    def run(self) -> None:
        sys.argv = data.CommandLine([self.program["file"]])
        self._load(self.program["file"], "__main__")

    def _load(self, file: str, name: str) -> types.ModuleType:
        if file in self.loaded:
            return self.loaded[file]
        source = self.sources[file]
        module = self.loaded[file] = sys.modules[name] = types.ModuleType(name)
        vars(module).update(__builtins__=self.builtins, __file__=file, __hand_in__=True)
        self._imports[id(vars(module))] = source["imports"]
        divides = self.program["python2"]
        for unit, line, text in source["pieces"]:
            try:
                tree = ast.parse("\n" * (line - 1) + text, failures.UNIT % unit)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                self.watcher.unreadable(text, failures.current(), [unit, line])
                continue
            for node in _flattened(tree.body, name == "__main__", self.program["unused"]):
                if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                    divides = divides and node.names[0].name != "division"
                else:
                    rewriter = Rewriter(unit, self.watcher.statements, divides, self.watcher.dials)
                    self.watcher.execute(node, unit, _runner(rewriter, node, module))
        return module

    def _import(self, name: str, scope: Any = None, _: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if id(scope) not in self._imports:  # a library, importing through the frame that called it
            return __import__(name, scope, None, fromlist or (), level)
        local, key = self._imports[id(scope)], "." * level + name
        if key in local or _below(key, local):
            return self._package(key if fromlist else key.split(".")[0], local)
        if name.split(".")[0] == "pyport":
            reference = stand_ins.Checker(name, lambda _: self.watcher.note(failures.mishap("reference")))
            if name != "pyport" or "*" in (fromlist or ()):
                self.watcher.note(failures.mishap("reference"))
            return reference
        module = stand_ins.for_display(name if fromlist else name.split(".")[0])
        if module is not None:
            return module
        try:
            if level:
                raise ImportError(key)
            module = __import__(name, {}, {}, fromlist or (), 0)
        except ImportError:
            if "*" in (fromlist or ()):
                self.watcher.may_lack_names(failures.mishap("absent", name))
            return stand_ins.absent(name, lambda used: self.watcher.note(failures.mishap("absent", used)))
        _prepare_libraries()
        return module

    def _package(self, key: str, local: dict[str, str]) -> types.ModuleType:
        name = f"hand_in_{len(self.loaded)}"
        module = self._load(local[key], name) if key in local else types.ModuleType(name)
        for child in _below(key, local) - set(vars(module)):
            setattr(module, child, self._package(key + child if key.endswith(".") else f"{key}.{child}", local))
        return module


def _below(key: str, local: dict[str, str]) -> set[str]:
    prefix = key if key.endswith(".") else key + "."
    return {name[len(prefix) :].split(".")[0] for name in local if name.startswith(prefix)} - {""}


def _runner(rewriter: Rewriter, node: ast.stmt, module: types.ModuleType) -> Callable[[], None]:
    def run() -> None:
        code = compile(rewriter.top_level(node), failures.UNIT % rewriter.unit, "exec", _FLAGS, True)
        exec(code, vars(module))

    return run


def _flattened(nodes: list[Any], is_main: bool, unused: list[str]) -> Iterator[Any]:
    """The statements of a main guard count as top-level ones, and each imported name as a statement."""
    for node in nodes:
        test = getattr(node, "test", None) if isinstance(node, ast.If) else None
        if isinstance(test, ast.Compare) and getattr(test.left, "id", "") == "__name__":
            guarded = isinstance(test.ops[0], (ast.Eq, ast.Is, ast.In))
            yield from _flattened(node.body if is_main == guarded else node.orelse, is_main, unused)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                if (alias.asname or alias.name).split(".")[0] not in unused:
                    single = copy.copy(node)
                    single.names = [alias]
                    yield single
        else:
            yield node


def _prepare_libraries() -> None:
    """Give each library, once it is loaded, its older ways and the hand-in's data."""
    for name in ("argparse", "pandas", "scipy", "scipy.io", "scipy.optimize"):
        library = sys.modules.get(name)
        if library and name not in _prepared:
            _prepared.add(name)
            if name == "pandas":
                old_pandas.extend(library)
                stand_ins.silence_pandas(library)
                data.redirect(library, "read_csv", "read_table")
            elif name == "argparse":
                data.offer_as_argument(library)
            elif name == "scipy":
                dialects.extend_scipy(library)
            elif name == "scipy.optimize":
                dialects.extend_optimize(library)
            else:
                data.redirect(library, "loadmat")

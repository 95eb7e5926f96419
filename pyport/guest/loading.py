"""Load the statements that pyport chose from a hand-in, and nothing else of it."""

from __future__ import annotations
import __future__

import copy
import sys
import types

import numpy as np

from . import surroundings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MUTABLE = (list, dict, set, np.ndarray)
_FLAGS = getattr(__future__, "annotations", __future__.print_function).compiler_flag
_RENAMED = {"float": "float64", "int": "int64", "mat": "asmatrix"}
UNIT = "<hand-in %d>"


class Program(object):
    """One function of a hand-in, with the modules that it needs."""

    def __init__(self, description: dict[str, Any], old_numpy: bool, describe: Callable[[], Any]) -> None:
        self.description, self.old_numpy, self.describe = description, old_numpy, describe
        self.modules: dict[str, types.ModuleType] = {}
        self.failures: list[Any] = []
        self.offer_data()
        surroundings.DATA.guessed = None
        self.namespace = vars(self._load(description["entry"]))
        self.guessed = surroundings.DATA.guessed
        self.saved = [(vars(module), self._state(vars(module))) for module in self.modules.values()]

    def offer_data(self) -> None:
        surroundings.DATA.files = self.description["files"]
        surroundings.DATA.fallback = self.description["fallback"]

    @staticmethod
    def _state(namespace: dict[str, Any]) -> dict[str, Any]:
        return {
            name: (value, value.__defaults__ if isinstance(value, types.FunctionType) else None)
            for name, value in namespace.items()
            if not name.startswith("__")
        }

    def reset(self) -> None:
        """Undo what the last call did to top-level variables and default arguments."""
        self.offer_data()
        for namespace, state in self.saved:
            for name, (value, defaults) in state.items():
                namespace[name] = _fresh(value)
                if defaults:
                    value.__defaults__ = tuple(map(_fresh, defaults))

    def _load(self, file: str) -> types.ModuleType:
        if file not in self.modules:
            source = self.description["modules"][file]
            module = self.modules[file] = types.ModuleType("handin_%d" % len(self.modules))
            sys.modules[module.__name__] = module
            builtins = dict(surroundings.quiet_builtins(), __import__=self._importer(source["imports"]))
            if self.old_numpy:
                builtins["mat"] = np.asmatrix  # as `from numpy import *` gave it
            vars(module).update(__builtins__=builtins, __file__=file, __one__=_one)
            flags = _FLAGS | (__future__.division.compiler_flag if source["division"] else 0)
            for text, unit, line, binds in source["statements"]:
                try:
                    code = "\n" * (line - 1) + text + "\n"
                    tree = _with_old_numpy(code, UNIT % unit) if self.old_numpy else code
                    eval(compile(tree, UNIT % unit, "exec", flags, True), vars(module))
                except BaseException:
                    self.failures.append(dict(self.describe(), binds=binds, at=[unit, line]))
        return self.modules[file]

    def _importer(self, local: dict[str, str]) -> Callable[..., Any]:
        """__import__ for one module, given the hand-in's files by the dotted names that it uses for them."""

        def below(key: str) -> set[str]:
            prefix = key if key.endswith(".") else key + "."
            return {name[len(prefix) :].split(".")[0] for name in local if name.startswith(prefix)} - {""}

        def node(key: str) -> types.ModuleType:
            module = self._load(local[key]) if key in local else types.ModuleType("handin")
            for child in below(key) - set(vars(module)):
                setattr(module, child, node(key + child if key.endswith(".") else key + "." + child))
            return module

        def importer(name: str, _: Any = None, __: Any = None, fromlist: Any = (), level: int = 0) -> Any:
            key = "." * max(level, 0) + name
            if key in local or below(key):
                return node(key if fromlist else key.split(".")[0])
            if level > 0:
                raise ImportError("No module named '%s'" % key)
            module = surroundings.stand_in(name if fromlist else name.split(".")[0], self.description["words"])
            if module is None:
                module = __import__(name, {}, {}, fromlist or (), 0)
                if name.startswith("pandas"):
                    surroundings.redirect(sys.modules["pandas"], ("read_csv", "read_table"))
                elif name.startswith("scipy") and "scipy.io" in sys.modules:
                    surroundings.redirect(sys.modules["scipy.io"], ("loadmat",))
            return module

        return importer


def _fresh(value: Any) -> Any:
    return copy.deepcopy(value) if isinstance(value, _MUTABLE) else value


def _one(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def _with_old_numpy(code: str, filename: str) -> Any:
    """The code as older versions ran it: with names since removed, and 1-element arrays standing for numbers.

    Running this tells a port that needs an older NumPy from one that is wrong under any.
    """
    import ast

    def one(node: Any) -> Any:
        return ast.copy_location(ast.Call(ast.Name("__one__", ast.Load()), [node], []), node)

    tree = ast.parse(code, filename)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id == "xrange":
            node.id = "range"
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("np", "numpy"):
            node.attr = _RENAMED.get(node.attr, node.attr)
        targets = getattr(node, "targets", [getattr(node, "target", None)])
        if isinstance(node, (ast.Assign, ast.AugAssign)) and isinstance(targets[0], ast.Subscript):
            node.value = one(node.value)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[0] in ("float", "int", "math"):
            node.args = [item if isinstance(item, ast.Starred) else one(item) for item in node.args]
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            if isinstance(node.right, ast.Tuple):
                node.right.elts = [one(item) for item in node.right.elts]
            else:
                node.right = one(node.right)
    return ast.fix_missing_locations(tree)

"""What the guest is told of a Python hand-in, beyond its source."""

import ast
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from pyport.handin.python import Module, PythonCode
from pyport.result import Place

# Slow to load, and safe to load before a fork.
_SHARED = ("pandas", "scipy.io", "scipy.linalg", "scipy.optimize", "scipy.special", "sklearn")
_MOST_UNNAMED_BYTES = 2**16  # a smaller file is sent even if nothing names it, as a name can be put together
_DRAWS = re.compile("rand|shuffle|sample|secrets|permutation")


@dataclass(frozen=True)
class Program:
    description: dict[str, Any]  # as guest/modules.py and guest/watching.py read it
    libraries: list[str]  # worth loading before the fork; each one makes every later fork slower
    data: list[str]


def describe(code: PythonCode, file: str, units: list[Place]) -> Program:
    modules = [code.modules[name] for name in code.programs[file]]
    text = "\n".join(text for module in modules for _, text in module.texts)
    words = Counter(re.findall(r"[^\W\d]\w*", text))
    imports = [found for module in modules for found in _imports(module)]
    # An import that nothing uses can take longer than all the rest.
    mentions = Counter(word for name, source, _ in imports for word in {name, *source.split(".")})
    own = {name for name, _, is_own in imports if is_own}
    unused = {name for name, _, _ in imports if words[name] <= mentions[name]} - own - {"*"}
    used = [source for name, source, _ in imports if name not in unused]
    description = {
        "file": file,
        "python2": code.is_python2(file),
        "unused": sorted(unused),
        "draws": bool(_DRAWS.search(text)),
        "drivers": _drivers(modules[0]),
        "assigned": {name: [units.index(unit), line] for m in modules for name, unit, line in _assignments(m)},
    }
    libraries = [name for name in _SHARED if any(f"{source}.".startswith(f"{name}.") for source in used)]
    lowered = text.lower()
    data = [
        name
        for name, content in code.data.items()
        if len(content) <= _MOST_UNNAMED_BYTES or name.rpartition(".")[0] in lowered
    ]
    return Program(description, libraries, data)


def _imports(module: Module) -> list[tuple[str, str, bool]]:
    """Each name that an import sets, with its source and whether that is the hand-in's own or pyport."""
    found = []
    for _, node, _ in module.statements:
        if isinstance(node, ast.Import | ast.ImportFrom):
            base = "" if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
            for alias in node.names:
                source = f"{base}.{alias.name}" if base.strip(".") else base + alias.name
                is_own = bool({source, base} & set(module.imports)) or source.startswith(("pyport", "__future__"))
                found.append(((alias.asname or alias.name).split(".")[0], source, is_own))
    return found


def _drivers(module: Module) -> list[str]:
    """Functions that take nothing and return nothing, and so can only be programs."""
    functions = (node for tree in module.trees for node in tree.body if isinstance(node, ast.FunctionDef))
    return [
        function.name
        for function in functions
        if not function.args.args and not any(isinstance(n, ast.Return) and n.value for n in function.body)
    ]


def _assignments(module: Module) -> list[tuple[str, Place, int]]:
    """Top-level names that may turn out to hold a function that was made or borrowed, and not defined."""
    found = []
    for unit, piece in module.pieces:
        for node in piece.tree.body if piece.tree else ():
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() | ast.Attribute() | ast.Name()):
                    found.append((name, unit, node.lineno))
    return found

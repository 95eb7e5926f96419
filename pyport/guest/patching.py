"""Put edited code in the place of the author's, for the length of one call."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import types

from . import failures
from .rewriting import Rewriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any


@functools.lru_cache(maxsize=256)
def compiled(text: str, unit: int, line: int, python2: bool | None = None) -> types.CodeType:
    """Unless `python2` is None, the code gets the older dialects, which makes compiling it four times as slow."""
    source: Any = "\n" * (line - 2) + "if 1:\n" + text if text[:1].isspace() else "\n" * (line - 1) + text
    if python2 is not None:
        rewriter = Rewriter(unit, [], python2, ())
        source = ast.Module([new for node in ast.parse(source).body for new in rewriter.top_level(node).body], [])
    return compile(source, failures.UNIT % unit, "exec", dont_inherit=True)


@contextlib.contextmanager
def patched(changes: Sequence[tuple[types.CodeType, Any]], namespace: dict[str, Any]) -> Iterator[None]:
    """Each change is code that defines a function, with the function that it is to replace; or else with None.

    The function keeps its identity and gets the new body, so that all who hold it see the edit. Other code is run.
    """
    with contextlib.ExitStack() as undoing:
        for code, function in changes:
            if function is None:
                old = {name: namespace[name] for name in code.co_names if name in namespace}
                undoing.callback(namespace.update, old)
                exec(code, namespace)
            else:
                function = inspect.unwrap(getattr(function, "pyfunc", function))
                undoing.callback(setattr, function, "__code__", function.__code__)
                function.__code__ = [each for each in code.co_consts if isinstance(each, types.CodeType)][-1]
        yield

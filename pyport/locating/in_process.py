"""Locate a fault in a plain Python function, in this process. It is the caller's own code, so it is not confined."""

import contextlib
import inspect
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyport.bridge.session import Loaded, cell_of
from pyport.errors import PyportError
from pyport.guest import failures, patching
from pyport.locating import cause, fresh, standing, telling
from pyport.locating.edits.proposing import Clues, Draft
from pyport.locating.effort import THOROUGH
from pyport.locating.search import Search
from pyport.locating.standing import Standing
from pyport.locating.suspicion import NO_TRACE, Suspicion
from pyport.locating.syntax.passage import Passage
from pyport.locating.varying import variations
from pyport.result import Finding, Place
from pyport.tracing import callables
from pyport.tracing.trail import Trail
from pyport.values.tolerance import Tolerance

Run = Callable[[Sequence[Any]], list[Any]]  # from arguments to outputs
_MOST_FUNCTIONS = 12
_SECONDS_FOR_EACH = 0.05


def locate(
    port: Callable[..., Any],
    runs: tuple[Run, Run],
    arguments: Sequence[Any],
    originals: Sequence[str],
    tolerance: Tolerance,
    found: list[Finding],
    trace: Callable[[], Suspicion] = lambda: NO_TRACE,
) -> list[Finding]:
    """`runs` call the port and the original. `originals` is the text of the .m files, if that is known."""
    functions = _with_helpers(inspect.unwrap(port))
    if not functions:
        return found
    tester = _Tester(functions, *runs, arguments, tolerance)
    scope = next(iter(functions.values())).__globals__
    numpy = next((f"{name}." for name, value in scope.items() if value is np), '__import__("numpy").')
    helpers = [each.__name__ for each in functions.values() if each.__code__.co_argcount == 1]
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(None):
        search = Search(tester, Draft(tuple(functions)))
        known = cause.find(search, Clues(originals, numpy, helpers), found, trace, THOROUGH["python"], has_fresh=True)
    return telling.told(known, found, "python", show_fix=True)


def suspicion(port: Callable[..., Any], original: Loaded, arguments: Sequence[Any], wrong: Sequence[int]) -> Suspicion:
    """What the traces of the two functions say. `wrong` has the positions of the outputs that differ."""
    try:
        stock = callables.original_stock(original.session.replies, original.sources, original.name, cell_of(arguments))
        trace, frames = callables.traced(port, "".join(inspect.findsource(inspect.unwrap(port))[0]), arguments)
    except (PyportError, OSError, SyntaxError, ValueError):
        return NO_TRACE
    return Suspicion.of(Trail(trace, stock, wrong, frames))


def _with_helpers(port: Any) -> dict[Passage, Any]:
    """The function, and those in its own file that it names. Any whose source cannot be had is left out."""
    found, functions = {}, [port] if inspect.isfunction(port) else []
    for function in functions:
        with contextlib.suppress(OSError):
            lines, first = inspect.getsourcelines(function)
            passage = Passage("python", Place(function.__code__.co_filename, None, first), "".join(lines).rstrip("\n"))
            if passage.tree and passage.tree[0].form == "function" and not function.__closure__:
                found[passage] = function
            named = [function.__globals__.get(name) for name in sorted(passage.tree.names() if passage.tree else ())]
            own = (each for each in named if inspect.isfunction(each) and each.__globals__ is function.__globals__)
            functions += [each for each in own if each not in functions][: _MOST_FUNCTIONS - len(functions)]
    return found


@dataclass
class _Tester:
    functions: dict[Passage, Any]
    port: Run
    original: Run
    arguments: Sequence[Any]
    tolerance: Tolerance
    _began: float = field(default_factory=time.thread_time)
    _fresh: list[tuple[Sequence[Any], list[Any]]] | None = None

    def __post_init__(self) -> None:
        self.expected = self.original(self.arguments)

    @property
    def seconds(self) -> float:
        return time.thread_time() - self._began

    def try_drafts(self, drafts: Sequence[Draft], known: int) -> list[Standing]:
        return [self._standing(drafts[0], self.arguments, self.expected) or Standing(1, agrees=True)]

    def proves(self, draft: Draft) -> bool:
        if self._fresh is None:
            self._fresh = list(self._fresh_cases())
        return bool(self._fresh) and not any(self._standing(draft, *case) for case in self._fresh)

    def _fresh_cases(self) -> Iterator[tuple[Sequence[Any], list[Any]]]:
        given = [np.asarray(each) if isinstance(each, int | float) else each for each in self.arguments]
        for varied in variations([np.atleast_1d(each) if isinstance(each, np.ndarray) else each for each in given]):
            arguments = [
                new.item() if np.isscalar(old) and new is not old else new
                for old, new in zip(self.arguments, varied, strict=True)
            ]
            with contextlib.suppress(PyportError, ArithmeticError, ValueError, IndexError):
                expected = self.original(arguments)
                if all(map(fresh.is_usual, expected, self.expected)):
                    yield arguments, expected

    def _standing(self, draft: Draft, arguments: Sequence[Any], expected: list[Any]) -> Standing | None:
        has_while = any((each.written or each).by_form["while"] for each in draft.passages)
        if has_while and draft.changed and not _can_interrupt():
            return Standing()
        try:
            changes = [
                (patching.compiled(each.text, 0, each.place.line), self.functions[each.written or each])
                for each in draft.changed
            ]
            with patching.patched(changes, {}), _time_limit(_SECONDS_FOR_EACH * (1 if has_while else 10)):
                actual = self.port(arguments)
            pairs = list(zip(actual, expected, strict=True))
        except (Exception, failures.Timeout) as error:  # a draft is only a guess
            frames = traceback.walk_tb(error.__traceback__)
            names = {each.__name__ for each in self.functions.values()}
            return standing.of_failure(0, [line for frame, line in frames if frame.f_code.co_name in names])
        return standing.of_outputs(0, pairs, self.tolerance, exact=True)


def _can_interrupt() -> bool:
    return hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    if not _can_interrupt():
        yield
        return
    handler, timer = signal.getsignal(signal.SIGPROF), signal.getitimer(signal.ITIMER_PROF)
    try:
        failures.start_clock(seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *timer)
        signal.signal(signal.SIGPROF, handler)

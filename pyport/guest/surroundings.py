"""What a hand-in finds around it: plots and prompts that do nothing, and its data under any path."""

from __future__ import annotations

import binascii
import io
import os
import re
import sys
import time
import types

import numpy as np

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

builtins: Any = sys.modules.get("__builtin__") or sys.modules["builtins"]
_open, _exists = builtins.open, os.path.exists
DISPLAY = {"IPython", "bokeh", "google", "ipywidgets", "matplotlib", "mpl_toolkits", "plotly", "seaborn"}


class Nothing(object):
    """Takes any use without effect."""

    __all__ = ()
    __array_ufunc__ = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _subplots if name == "subplots" else _plot if name in ("plot", "semilogy") else self

    def _itself(self, *_: Any, **__: Any) -> Nothing:
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __mod__ = __add__ = _itself

    def __exit__(self, *_: Any) -> None:
        pass

    def __iter__(self) -> Any:
        return iter((self, self))


NOTHING = Nothing()


def _plot(*_: Any, **__: Any) -> list[Nothing]:
    return [NOTHING]


def _subplots(nrows: int = 1, ncols: int = 1, **_: Any) -> tuple[Nothing, Any]:
    axes = np.empty((nrows, ncols), dtype=object)
    axes.fill(NOTHING)
    return NOTHING, axes.squeeze() if axes.size > 1 else NOTHING


class _Progress(Nothing):
    """tqdm without the bar."""

    def __init__(self, iterable: Any = (), *_: Any, **__: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Any:
        return iter(self.iterable)


def stand_in(name: str, words: list[str]) -> Any:
    """The replacement for a module that only displays things; None for any other."""
    package = name.split(".")[0]
    module = types.ModuleType(str(name))
    if package == "tqdm":
        bars = dict.fromkeys(("tqdm", "tqdm_notebook"), _Progress)
        vars(module).update(bars, auto=module, notebook=module, trange=lambda *a, **_: _Progress(range(*a)))
    elif name in ("pylab", "matplotlib.pylab", "matplotlib.pyplot"):
        drawing = _PYPLOT.intersection(words)
        vars(module).update({word: getattr(NOTHING, word) for word in drawing}, plt=NOTHING, np=np)
        vars(module)["__getattr__"] = NOTHING.__getattr__
        if name.endswith("pylab"):
            for source in (np, np.linalg):
                offered = set(words).intersection(dir(source)) - {"bool", "max", "min", "round", "pow"}
                vars(module).update({word: getattr(source, word) for word in offered})
    else:
        return NOTHING if package in DISPLAY else None
    return module


_PYPLOT = set(
    """axis cla clf close colorbar contour draw figure grid ion ioff legend pause plot savefig scatter
    semilogy show subplot subplots title xlabel xlim ylabel ylim""".split()  # noqa: SIM905
)


def quiet_builtins() -> dict[str, Any]:
    quiet = dict(vars(builtins), open=_redirected(_open), print=NOTHING, display=NOTHING, get_ipython=NOTHING)
    return dict(quiet, input=lambda *_: "", raw_input=lambda *_: "")


class Data(object):
    """The data files on offer, by lower-case name."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        self.fallback: str | None = None
        self.guessed: str | None = None

    def path(self, path: Any, guess: bool) -> Any:
        """Where the file that the author meant is, here."""
        text = path.__fspath__() if hasattr(path, "__fspath__") else path
        if not isinstance(text, (str, type(b"".decode()))) or not self.files or _exists(text):
            return path
        name = re.split(r"[/\\]", text.split("?")[0])[-1].lower()
        stem, suffix = os.path.splitext(name)
        if name not in self.files and guess and suffix in (".txt", ".csv", ".dat", ".data"):
            self.guessed, name = name, stem + ".txt" if stem + ".txt" in self.files else self.fallback or ""
        if name not in self.files:
            return path
        target = os.path.join(SCRATCH[0], "data-" + name)
        with _open(target, "wb") as file:
            file.write(binascii.a2b_base64(self.files[name]))
        return target


DATA = Data()
SCRATCH: list[str] = []


def _redirected(function: Callable[..., Any], guess: bool = True) -> Callable[..., Any]:
    def redirected(*arguments: Any, **keywords: Any) -> Any:
        mode = arguments[1] if len(arguments) > 1 else keywords.get("mode", "r")
        if function in (_open, _io_open) and "r" not in mode:
            return function(*arguments, **keywords)
        for key in ("file", "fname", "filepath_or_buffer"):
            if key in keywords:
                keywords[key] = DATA.path(keywords[key], guess)
        return function(*[DATA.path(path, guess) for path in arguments[:1]] + list(arguments[1:]), **keywords)

    redirected.original = function  # type: ignore[attr-defined]
    return redirected


_io_open = io.open


def redirect(module: Any, names: tuple[str, ...], guess: bool = True) -> None:
    for name in names:
        if hasattr(module, name) and not hasattr(getattr(module, name), "original"):
            setattr(module, name, _redirected(getattr(module, name), guess))


def install() -> None:
    """Change this process, which ends with the hand-in."""
    SCRATCH.append(os.getcwd())
    redirect(np, ("loadtxt", "genfromtxt", "load", "fromfile"))
    redirect(io, ("open",))
    redirect(os.path, ("exists", "isfile"), guess=False)
    vars(os)["chdir"] = vars(time)["sleep"] = lambda *_: None
    sys.modules["pyport"] = None  # type: ignore[assignment]
    sys.setrecursionlimit(5000)  # a recursive descent goes 1,500 calls deep
    np.seterr(all="ignore")

"""Modules that only display things, or that are absent, and what takes their place."""

from __future__ import annotations

import types

import numpy as np

from . import data

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

DISPLAY = {"IPython", "bokeh", "google", "ipywidgets", "matplotlib", "mpl_toolkits", "plotly", "seaborn", "tkinter"}
_PYPLOT = """axis cla clf close colorbar contour draw figure gca grid ion ioff legend pause plot savefig scatter
semilogy show subplot subplots title xlabel xlim ylabel ylim"""


class Nothing:
    """Takes any use without effect."""

    __all__ = ()
    __array_ufunc__ = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _WITH_RESULTS.get(name, self)

    def _itself(self, *_: Any, **__: Any) -> Nothing:
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __mod__ = __add__ = _itself

    def __exit__(self, *_: Any) -> None:
        pass

    def __iter__(self) -> Any:
        return iter((self, self))

    def __format__(self, _: str) -> str:
        return ""

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type, ...]:
        """As a base class it adds nothing. If it is the only one, what is passed up to it counts as a call."""

        def start(_: Any, *arguments: Any, **keywords: Any) -> None:
            if arguments or keywords:
                self()

        return (type("Nothing", (), {"__init__": start}),) if len(bases) == 1 else ()


NOTHING = Nothing()


class Absent(Nothing):
    """A module that is not here, or something out of one. It tells when it is called, since that may matter."""

    def __init__(self, module: str, on_use: Callable[[str], None]) -> None:
        vars(self).update(_module=module, _on_use=on_use)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _course_data if name == "load_data" and self._module == "utils" else self

    def __call__(self, *arguments: Any, **_: Any) -> Any:
        if len(arguments) == 1 and isinstance(arguments[0], types.FunctionType):  # a decorator, such as numba's
            return arguments[0]
        self._on_use(self._module)
        return self


class Checker(Absent):
    """pyport itself. A starter ends by calling its `check`, which is harmless; to take anything else is not."""

    def __getattr__(self, name: str) -> Any:
        if name == "check":
            return NOTHING
        found = super().__getattr__(name)
        self._on_use(self._module)
        return found


def _course_data() -> tuple[Any, Any]:
    """What utils.load_data gives in the 2022 course."""
    table = np.loadtxt(data.main_name(), delimiter=",")
    return table[:, 0], table[:, 1]


def absent(name: str, on_use: Callable[[str], None]) -> Absent:
    module = Absent(name, on_use)
    if name == "utils":
        vars(module).update(__all__=("load_data", "np"), np=np)
    return module


def _subplots(nrows: int = 1, ncols: int = 1, **_: Any) -> tuple[Nothing, Any]:
    axes = np.full((nrows, ncols), None, dtype=object)
    axes.fill(NOTHING)
    return NOTHING, axes.squeeze() if axes.size > 1 else NOTHING


def _plot(*_: Any, **__: Any) -> list[Nothing]:
    return [NOTHING]


_WITH_RESULTS = {"subplots": _subplots, "plot": _plot, "semilogy": _plot, "upload": data.Uploads}


class _Progress(Nothing):
    """tqdm without the bar."""

    def __init__(self, iterable: Any = (), *_: Any, **__: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Any:
        return iter(self.iterable)


def for_display(name: str) -> Any:
    """The replacement for a module that only displays things; None for any other."""
    package = name.split(".")[0]
    module = types.ModuleType(name)
    if package == "tqdm":
        bars = dict.fromkeys(("tqdm", "tqdm_notebook"), _Progress)
        vars(module).update(bars, auto=module, notebook=module, trange=lambda *a, **_: _Progress(range(*a)))
    elif name in ("pylab", "matplotlib.pylab", "matplotlib.pyplot"):
        if name.endswith("pylab"):
            for source in (np, np.linalg, np.random):
                vars(module).update({k: v for k, v in vars(source).items() if not k.startswith("_")})
            for kept in ("bool", "max", "min", "round", "pow", "abs"):
                vars(module).pop(kept, None)
        vars(module).update({word: getattr(NOTHING, word) for word in _PYPLOT.split()}, plt=NOTHING, np=np)
        vars(module)["__getattr__"] = NOTHING.__getattr__
    else:
        return NOTHING if package in DISPLAY else None
    return module


def quiet_builtins() -> dict[str, Any]:
    return {"print": NOTHING, "display": NOTHING, "get_ipython": NOTHING, "help": NOTHING, "input": lambda *_: ""}


def silence_pandas(pandas: Any) -> None:
    """Its own plots would load matplotlib, and its summaries are slow."""
    for table in (pandas.DataFrame, pandas.Series):
        table.plot = table.hist = table.boxplot = table.info = NOTHING

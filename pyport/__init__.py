"""Andrew Ng's ex1 ported from Octave, and the tools that check other ports against Octave.

Names load at first use, so that `pyport --help` and pytest's start do not wait for NumPy.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pyport.bridge.install import install_octave as install_octave
    from pyport.bridge.session import Octave as Octave
    from pyport.checking import check as check
    from pyport.checking import compare as compare
    from pyport.checking import record as record
    from pyport.classroom.grading import grade as grade
    from pyport.errors import PyportError as PyportError
    from pyport.handouts.reviewing import review as review
    from pyport.handouts.writing import handout as handout
    from pyport.lesson.fitting import fit as fit
    from pyport.lesson.parity import parity as parity
    from pyport.lesson.walkthrough import ex1 as ex1
    from pyport.port import *  # noqa: F403
    from pyport.sandbox.wasm.install import install_wasm as install_wasm

__version__ = "0.1.0"

_HOMES = {
    "Octave": "bridge.session",
    "PyportError": "errors",
    "check": "checking",
    "compare": "checking",
    "computeCost": "port",
    "computeGradient": "port",
    "ex1": "lesson.walkthrough",
    "featureNormalize": "port",
    "fit": "lesson.fitting",
    "grade": "classroom.grading",
    "gradientDescent": "port",
    "gradientDescentTol": "port",
    "handout": "handouts.writing",
    "install_octave": "bridge.install",
    "install_wasm": "sandbox.wasm.install",
    "normalEqn": "port",
    "parity": "lesson.parity",
    "record": "checking",
    "review": "handouts.reviewing",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'pyport' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"pyport.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*_HOMES, "__version__"]

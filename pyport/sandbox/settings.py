"""What a user asks of the sandbox."""

from dataclasses import dataclass, field

from pyport.errors import PyportError
from pyport.sandbox.limits import Limits

KINDS = ("auto", "native", "wasm")


class NoConfinement(PyportError):
    """This sandbox cannot hold a hand-in here."""


@dataclass(frozen=True)
class Settings:
    python: str | None = None
    trust: bool = False
    limits: Limits = field(default_factory=Limits)
    hidden: tuple[str, ...] = ()  # kept unreadable even if they lie among the libraries
    kind: str = "auto"

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise PyportError(f"There is no sandbox {self.kind!r}. Choose from {', '.join(KINDS)}.")
        if self.kind == "wasm" and self.python:
            raise PyportError("The WebAssembly sandbox has a Python of its own, so --python cannot go with it.")

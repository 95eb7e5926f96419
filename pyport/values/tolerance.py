"""How near a value must be. This module is light enough for the command line to import at once."""

from dataclasses import dataclass

from pyport.errors import PyportError


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-9
    atol: float = 1e-12

    def __post_init__(self) -> None:
        for name, value in (("rtol", self.rtol), ("atol", self.atol)):
            if not 0 <= value < float("inf"):
                raise PyportError(f"{name} must be a number from 0 up, not {value}.")

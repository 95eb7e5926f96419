"""How near a value must be. This module is light enough for the command line to import at once."""

from dataclasses import dataclass

from pyport.errors import PyportError

FLOOR = 1e-12  # what rounding may leave of values of about 1


@dataclass(frozen=True)
class Tolerance:
    """Without an `atol`, the floor shrinks with an output whose values are all below 1, and integers must be exact."""

    rtol: float = 1e-9
    atol: float | None = None

    def __post_init__(self) -> None:
        for name, value in (("rtol", self.rtol), ("atol", self.atol or 0)):
            if not 0 <= value < float("inf"):
                raise PyportError(f"{name} must be a number from 0 up, not {value}.")

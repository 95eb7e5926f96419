"""What a Python session needs of the place where its guest runs: a sandbox, or this very process."""

from collections.abc import Sequence
from typing import Protocol

from pyport.sandbox.limits import Limits


class Guest(Protocol):
    @property
    def seconds(self) -> float: ...

    def allow(self, seconds: float) -> None: ...

    def send(self, message: bytes) -> None: ...

    def receive(self, most_bytes: int) -> bytes: ...


class Host(Protocol):
    @property
    def limits(self) -> Limits: ...

    def start(self, preload: Sequence[str] = (), /) -> Guest: ...

    def finish(self, grace: bool = False) -> int | None: ...

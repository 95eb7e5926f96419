"""The same hand-in must give the same result every time, whatever it draws its random numbers from."""

from __future__ import annotations

import itertools
import os
import random
import time

import numpy as np
import numpy.random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_entropy = random.Random(0)
_seed = random.Random.seed


def install() -> None:
    """Take the place of the system's entropy, of the clock that people seed from, and of uninitialised memory."""

    def urandom(size: int) -> bytes:
        return _entropy.getrandbits(8 * size + 8).to_bytes(size + 1, "little")[:size]

    def seed(self: Any, a: Any = None, version: int = 2) -> None:
        _seed(self, _entropy.getrandbits(64) if a is None else a, version)

    ticks = itertools.count(1_700_000_000_000_000_000, 1_000_000)
    vars(os)["urandom"] = vars(random)["_urandom"] = urandom
    type.__setattr__(random.Random, "seed", seed)
    vars(random)["seed"] = vars(random)["_inst"].seed
    vars(time).update(time=lambda: next(ticks) / 1e9, time_ns=lambda: next(ticks), sleep=lambda *_: None)
    vars(np)["empty"] = np.zeros


def reset() -> None:
    _entropy.seed(1)
    random.seed(0)
    np.random.seed(0)

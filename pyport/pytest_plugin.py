"""The `octave` fixture. pytest loads this module at every start, so it imports nothing until asked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pyport.bridge.session import Octave


@pytest.fixture(scope="session")
def octave() -> Iterator[Octave]:
    """A live Octave. Where there is none, tests that use it fail; they are never skipped."""
    from pyport.bridge.session import Octave
    from pyport.errors import PyportError

    try:
        session = Octave()
    except PyportError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    with session:
        yield session

"""An Octave function handle, as a Python callable. pyport has Octave answer each call."""

from __future__ import annotations

import json
import signal

import numpy as np

from . import wire
from .channel import send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import IO, Any


def callback(key: str, requests: IO[bytes], replies: IO[bytes]) -> Callable[..., Any]:
    def handle(*arguments: Any) -> Any:
        given = [each if wire.numeric(each) is None else wire.numeric(each) for each in arguments]
        answer = _exchange({"callback": key, "arguments": [wire.pack(each) for each in given]}, requests, replies)
        if "unable" in answer:
            raise OSError(answer["unable"])  # which is not held against the hand-in
        if "error" in answer:
            raise ValueError(f"the function handle failed in Octave: {wire.unpack(answer['error'])[0]}")
        is_flat = all(np.ndim(each) < 2 for each in given)
        has_arrays = any(np.shape(each) == (1,) for each in given)
        outputs = [_as_given(each, is_flat, has_arrays) for each in wire.unpack(answer["outputs"])]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    return handle


def _exchange(question: dict[str, Any], requests: IO[bytes], replies: IO[bytes]) -> Any:
    """A time limit that struck between the question and its answer would leave that answer unread."""
    mask = getattr(signal, "pthread_sigmask", None) if hasattr(signal, "SIGPROF") else None
    before = mask(signal.SIG_BLOCK, [signal.SIGPROF]) if mask else ()
    try:
        send(replies, question)
        answer = requests.readline()  # there is none in a notebook's own process
        return json.loads(answer) if answer else {"unable": "a function handle can be passed only to a file's function"}
    finally:
        if mask:
            mask(signal.SIG_SETMASK, before)


def _as_given(value: Any, is_flat: bool, has_arrays: bool) -> Any:
    """Numbers give a number, and flat arrays a flat array."""
    if not isinstance(value, np.ndarray):
        return value
    if value.size == 1 and not has_arrays:
        return value.ravel()[0]
    return value.flatten() if is_flat and value.squeeze().ndim < 2 else value.copy()

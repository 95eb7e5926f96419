"""One JSON message on each line."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any


def send(replies: IO[bytes], message: Any) -> None:
    replies.write(json.dumps(message).encode() + b"\n")
    replies.flush()

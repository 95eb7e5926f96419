"""Print text that may hold someone else's words, so that it cannot drive the terminal."""

import json
import sys
from typing import Any

from pyport.report.text import inert


def say(text: object) -> None:
    print(inert(str(text)))


def warn(text: object) -> None:
    print(f"pyport: {inert(str(text))}", file=sys.stderr)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2))

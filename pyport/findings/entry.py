"""What the catalogue says of one code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    summary: str  # in plain words, for the manual and the pages
    message: str  # with places for the details of one hand-in
    guide: str = ""  # a section of docs/translating.md
    step: str = ""  # what would help, where this leaves a hand-in unchecked

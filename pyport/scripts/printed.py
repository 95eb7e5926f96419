"""The numbers in what a program printed, each with the precision to which it was printed."""

import re
from dataclasses import dataclass

_NUMBER = re.compile(r"(?<![A-Za-z_\d.])[-+]?(?:\d+\.?(\d*)|\.(\d+))(?:[eE]([-+]?\d{1,3}))?|\b(?:NaN|nan|Inf|inf)\b")
_NOT_OUTPUT = re.compile(r"\s*(Columns? \d|warning: )")
_FORMATS = re.compile(r"%[-+ #0]*\d*\.?\d*[a-zA-Z]|\{[^{}]*\}|\\[nrt]")
_MOST_LINES = 200  # of one statement


@dataclass(frozen=True)
class Number:
    text: str
    value: float
    slack: float  # half a unit of its last digit

    @property
    def digits(self) -> int:
        """How many are significant."""
        return len(re.sub(r"[eE].*|\D", "", self.text).strip("0"))

    def covers(self, value: float, slack: float = 0, rtol: float = 0) -> bool:
        """Whether it may be this value, rounded."""
        if value == self.value or (value != value and self.value != self.value):
            return True
        return abs(self.value - value) <= (self.slack + slack) * (1 - 1e-2 * bool(slack)) + rtol * abs(self.value)


@dataclass(frozen=True)
class Line:
    text: str
    label: str  # its letters, or those of the line that introduces it
    numbers: tuple[Number, ...]


def lines(text: str, written: str) -> list[Line]:
    """Those with a computed number. One that stands in the program's strings, such as an expected value, is not."""
    literal = {match[0].lstrip("+-") for match in _NUMBER.finditer(_FORMATS.sub(" ", written))}
    found, heading = [], ""
    for line in re.split(r"[\r\n]+", text):
        if _NOT_OUTPUT.match(line):
            continue
        label = "".join(filter(str.isalpha, _NUMBER.sub("", line).lower()))
        heading = label or heading
        numbers = tuple(_number(match) for match in _NUMBER.finditer(line) if match[0].lstrip("+-") not in literal)
        if numbers:
            found.append(Line(" ".join(line.split()), heading, numbers))
    return found[:_MOST_LINES]


def _number(match: re.Match[str]) -> Number:
    decimals = len(match[1] or match[2] or "")
    return Number(match[0], float(match[0]), float(f"5e{int(match[3] or 0) - decimals - 1}"))

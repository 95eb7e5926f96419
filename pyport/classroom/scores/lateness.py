"""Who is late, and what that costs."""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from pyport.errors import PyportError
from pyport.report.gradebook import Record, score_text

_PENALTY = re.compile(r"(?P<amount>[0-9]{1,9}(?:[.,][0-9]+)?|\.[0-9]+) ?(?P<percent>%)? ?(?P<daily>/ ?day)?")
_DUE = re.compile(r"\d{4}-\d\d-\d\d(?P<minute>[T ]\d\d:\d\d(?P<second>:\d\d)?(?: ?(?:Z|[-+]\d\d(?::?\d\d)?))?)?")
_HAS_ZONES = {"blackboard": False, "brightspace": False, "gradescope": True}  # the downloads that have times


@dataclass(frozen=True)
class LateRule:
    points: float = 0
    daily: bool = False
    deadline: datetime | None = None  # the last second that is on time

    def days_late(self, record: Record) -> int:
        """A day that has begun counts. Canvas says only whether, and not by how much."""
        if "handed_in" not in record:
            return int(record["late"])
        if self.deadline is None:
            return 0
        return max(math.ceil((datetime.fromisoformat(record["handed_in"]) - self.deadline) / timedelta(days=1)), 0)

    def cost(self, days: int) -> float:
        return self.points * (days if self.daily else min(days, 1))

    def __str__(self) -> str:
        when = f" after {self.deadline.isoformat(' ')}" if self.deadline else ""
        cost = f"loses {score_text(self.points)}{' a day' * self.daily}" if self.points else "is late, at no cost"
        return f"Code handed in{when or ' late'} {cost}." if self.points or when else ""


def late_rule(penalty: str, due: str, system: str, max_score: float) -> LateRule:
    """From the texts of --late-penalty and --due, either of which may be empty."""
    if not (match := _PENALTY.fullmatch(penalty.strip() or "0")):
        raise PyportError(f"--late-penalty {penalty} is not understood. Give points or a share: 2, 20% or 10%/day.")
    points = round(float(match["amount"].replace(",", ".")) * (max_score / 100 if match["percent"] else 1), 6)
    if points > max_score:
        raise PyportError(
            f"--late-penalty {penalty} is more than the maximum score, {score_text(max_score)}. "
            "Give points, such as 0.1, or a share of the maximum, such as 10%."
        )
    if system in _HAS_ZONES:
        if points and not due:
            raise PyportError(f"--late-penalty needs --due, since {system.title()} gives times and no late marks.")
    elif system == "canvas":
        if due or match["daily"]:
            raise PyportError("Canvas's download has no times, only a late mark. Give --late-penalty alone, as 20%.")
    elif points or due:
        raise PyportError(
            f"This download ({system}) has neither times nor late marks, so --late-penalty and --due cannot be used. "
            "Enter the scores of late students in decisions.csv."
        )
    return LateRule(points, bool(match["daily"]), _deadline(due.strip(), system) if due else None)


def _deadline(due: str, system: str) -> datetime:
    """A date lasts to its end, and so does a minute."""
    try:
        if not (match := _DUE.fullmatch(due)):
            raise ValueError
        deadline = datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", due))
        deadline += timedelta(seconds=0 if match["second"] else 59 if match["minute"] else 86399)
        if _HAS_ZONES[system]:
            return deadline if deadline.tzinfo else deadline.astimezone()
    except (ValueError, OverflowError, OSError):
        raise PyportError(f'--due {due} is not a date or time such as 2026-10-01 or "2026-10-01 23:59".') from None
    if deadline.tzinfo:
        raise PyportError(f"{system.title()}'s times have no zone. Give --due without one, by the clock in the names.")
    return deadline

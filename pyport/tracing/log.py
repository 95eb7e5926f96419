"""What a tracer records, in either language: a table of entries, and their numbers end to end.

An entry is (line, depth, slot, count, rows, columns, pages). `line` is a position in the plan. Slot 0 says that the
line was reached; a count of 1 there says that the bounds were too, and that some lines are not seen from then on.
Slot k holds the value of the line's kth look before it ran, and slot -k the kth thing that it set, changed or returned.
An array's numbers go along its rows. Its count is less than its size if it is kept as sums. A missing axis is -1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyport.result import Place
from pyport.tracing.plan import ORIGINAL, Plan


@dataclass(frozen=True, eq=False)
class Log:
    entries: NDArray[np.int64]
    numbers: NDArray[Any]

    @classmethod
    def read(cls, outputs: Sequence[Any], plan: Plan) -> "Log":
        """From a tracer's two arrays, which a hand-in may have tampered with. Raises ValueError if they are no log."""
        entries, numbers = outputs
        if not (isinstance(entries, np.ndarray) and isinstance(numbers, np.ndarray)):
            raise ValueError("a trace is two arrays")
        if entries.size > 14 * ORIGINAL.values or numbers.size > 2 * ORIGINAL.numbers or entries.dtype.kind == "c":
            raise ValueError("the trace is past its bounds")
        if not (abs(entries) < 2**31).all():
            raise ValueError("an entry is out of range")
        table = entries.reshape(-1, 7).astype(np.int64)
        lines, counts = table[:, 0], table[:, 3]
        if ((lines < 0) | (lines >= len(plan)) | (counts < 0)).any() or counts.sum() != numbers.size:
            raise ValueError("the entries do not fit the plan or the numbers")
        return cls(table, numbers.ravel().astype(complex if numbers.dtype.kind == "c" else float))


def never_ran(plan: Plan, logs: Sequence[Log]) -> list[Place]:
    """The lines that none of these runs reached."""
    reached = {line for log in logs for line in log.entries[:, 0].tolist()}
    ends = {line.last for line in plan if line.kind == "function"}
    return [
        line.place
        for k, line in enumerate(plan)
        if k not in reached and line.kind not in ("function", "pass") and not (k in ends and not line.jumps)
    ]

"""One output folder holds one exercise, and all its scores are on one scale."""

import math
from collections.abc import Mapping, Sequence

from pyport.errors import PyportError
from pyport.exercise.model import Exercise
from pyport.report.gradebook import Book, Record, score_text
from pyport.report.text import one_line


def points_text(points: Mapping[str, float]) -> str:
    return ",".join(f"{part}={score_text(amount)}" for part, amount in points.items())


def require_same_exercise(exercise: Exercise, earlier: Book, kept: Sequence[Record]) -> None:
    """An exercise may be edited or renamed between runs, as long as everyone is judged again."""
    parts, old_parts = set(exercise.points), set(earlier.records[0]["parts"])
    same_title = earlier.title in ("", exercise.title, one_line(exercise.title))
    edited, renamed = same_title and parts & old_parts, parts == old_parts
    if not (edited and renamed if kept else edited or renamed):
        raise PyportError(
            f"The output folder holds results for another exercise ({earlier.title or 'untitled'}: "
            f"{', '.join(sorted(old_parts))}), so nothing was changed. Give the same --exercise, or another --out."
        )


def require_same_points(points: Mapping[str, float], earlier: Book, kept: Sequence[Record]) -> None:
    if not kept:
        return
    # 0.1 did not write the points down, so there the scores themselves must show them.
    if not (earlier.points == points if earlier.points else all(_fits(record, points) for record in kept)):
        same = f"--points {points_text(earlier.points)}" if earlier.points else "the same --points as then"
        raise PyportError(
            f"The other students in the output folder were scored with other points, out of "
            f"{score_text(kept[0]['max_score'])}, so nothing was changed. Give {same}, or the whole class."
        )


def _fits(record: Record, points: Mapping[str, float]) -> bool:
    earned = sum(points.get(part, 0) for part, status in record["parts"].items() if status == "pass")
    pairs = (record["max_score"], sum(points.values())), (record["score"], earned)
    return all(written is None or math.isclose(written, due, abs_tol=1e-6) for written, due in pairs)

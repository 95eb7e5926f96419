"""How a score came about, in the same words wherever a student reads it."""

from pyport.report.gradebook import Record, is_decided, score_text
from pyport.result import MEANINGS


def verdict_meaning(record: Record) -> str:
    if record["verdict"] == "unchecked" and is_decided(record):
        return "it could not be judged automatically, so a person has looked"
    return MEANINGS[record["verdict"]]


def score_sentences(record: Record) -> list[str]:
    most = score_text(record["max_score"])
    if record["score"] is None:
        return [f"There is no score yet; the most that it can earn is {most}."]
    return [f"Score: {score_text(record['score'])} of {most}.", *filter(None, [adjustment(record)])]


def adjustment(record: Record) -> str:
    """Why the score is not the check's own, if it is not."""
    checked = score_text(record.get("checked_score"))
    if is_decided(record):
        return f"A person gave this score{checked and f'; the automatic check gave {checked}'}."
    if "penalty" in record:
        return f"It earned {checked}, less {score_text(record['penalty'])} for being late."
    return ""

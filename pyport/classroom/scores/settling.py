"""From the judge's score to the one that counts: a person's decision if there is one, else less any late penalty."""

from typing import Any

from pyport.classroom.scores.decisions import Decisions
from pyport.classroom.scores.lateness import LateRule
from pyport.report.gradebook import Record, label_of, score_text

_ADDED = ("checked_score", "penalty", "decision")


def settled(record: Record, before: Record | None, decisions: Decisions, rule: LateRule) -> Record:
    """The record may have been settled in an earlier run, under other decisions or another rule."""
    score, days = record.get("checked_score", record["score"]), rule.days_late(record)
    new = {key: value for key, value in record.items() if key not in _ADDED} | {"score": score, "late": days > 0}
    if decision := _decision(record, before or record, decisions):
        new["decision"] = decision
    if decision and decision["score"] is not None:
        new |= {"checked_score": score, "score": decision["score"]}
    elif score and (penalty := round(min(rule.cost(days), score), 6)):
        new |= {"checked_score": score, "penalty": penalty, "score": round(score - penalty, 6)}
    return record if new == record else new  # so that a large class is in memory only once


def _decision(record: Record, before: Record, decisions: Decisions) -> dict[str, Any] | None:
    """It goes with the hand-in that its maker saw: the one of the run before it was first read."""
    label, known = label_of(record), before.get("decision")
    made = decisions.made.get(label)
    if label in decisions.in_doubt:  # a slip of the keyboard must not undo what was decided
        decision = known
    elif made is None:
        decision = None
    elif known and (known["score"], known["comment"]) == (made.score, made.comment):
        decision = known
    else:
        seen = before.get("digest") or record.get("digest")  # 0.1 kept none
        decision = {"score": made.score, "comment": made.comment, "digest": seen, "max_score": record["max_score"]}
    return decision and {**decision, "outdated": _outdated(decision, record)}


def _outdated(decision: dict[str, Any], record: Record) -> str:
    if decision["digest"] not in (None, record.get("digest")):
        return "the hand-in has changed since"
    if decision["score"] is not None and decision["max_score"] != record["max_score"]:
        return f"the maximum was {score_text(decision['max_score'])} then"
    return ""

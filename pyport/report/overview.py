"""The class page."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pyport.findings import CATALOGUE
from pyport.findings.obstacles import OBSTACLES
from pyport.report.explaining import meaning, without_step
from pyport.report.gradebook import Book, Record, is_decided, mistakes, notes, outdated
from pyport.report.pages import template
from pyport.result import MEANINGS

# Those who need a person come first.
_URGENCY = {verdict: rank for rank, verdict in enumerate(reversed(MEANINGS))}


def render(book: Book, bad_rows: Sequence[str], advice: Sequence[str], copies: Sequence[Sequence[Record]]) -> str:
    records = book.records
    waiting: dict[str, list[tuple[Record, list[Record]]]] = defaultdict(list)  # by the code of the first reason
    for record in (record for record in records if record["score"] is None):
        reasons = _reasons(record)
        waiting[reasons[0]["code"] if reasons else "unchecked"].append((record, reasons))
    return template("index.html").render(
        title=book.assignment or book.title,
        book=book,
        records=sorted(records, key=lambda record: _URGENCY[record["verdict"]]),
        counts=Counter(record["verdict"] for record in records),
        common=Counter(code for record in records for code in _counted(record)).most_common(),
        common_notes=Counter(code for record in records for code in notes(record)).most_common(),
        waiting=sorted(waiting.items(), key=lambda item: -len(item[1])),
        doubtful=[record for record in records if outdated(record)],
        bad_rows=bad_rows,
        advice=advice,
        copies=copies,
        urgency=_URGENCY,
        counted=_counted,
        notes=notes,
        meaning=meaning,
        step=lambda code: CATALOGUE[code].step if code in CATALOGUE else "",
        without_step=without_step,
        is_decided=is_decided,
    )


def _reasons(record: Record) -> list[Record]:
    """What kept it from being judged. A mistake in another part of it may be listed first, but is not the reason."""
    findings = [finding for finding in record["findings"] if not finding["note"]]
    return [finding for finding in findings if finding["code"] in OBSTACLES] or findings


def _counted(record: Record) -> list[str]:
    """Its mistakes, without the reasons for being unchecked."""
    return [code for code in mistakes(record) if code not in OBSTACLES]

"""Self-contained HTML: one student's feedback, and the class's overview."""

import functools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from pyport.report import chart
from pyport.report.gradebook import Record, mistakes, score_text
from pyport.report.text import inert
from pyport.result import MEANINGS, Result

# Those who need a person come first.
_URGENCY = {verdict: rank for rank, verdict in enumerate(reversed(MEANINGS))}


@functools.cache
def _template(name: str) -> jinja2.Template:
    def finalize(value: object) -> object:
        return inert(value) if type(value) is str else value

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(meanings=MEANINGS, frame=chart, score_text=score_text, mistakes=mistakes)
    return environment.get_template(name)


def feedback(result: Result, title: str | None = None) -> str:
    marks: dict[Any, list[int]] = {}
    for number, finding in enumerate(result.findings, 1):
        marks.setdefault((finding.place.file, finding.place.cell, finding.place.line), []).append(number)
    drawings = [chart.draw(each) for each in result.charts]
    return _template("feedback.html").render(
        result=result, title=title or result.submission, marks=marks, drawings=drawings
    )


def overview(title: str, records: Sequence[Record], strays: Sequence[str], advice: Sequence[str]) -> str:
    judged = (record for record in records if record["verdict"] != "unchecked")
    return _template("index.html").render(
        title=title,
        records=sorted(records, key=lambda record: _URGENCY[record["verdict"]]),
        counts=Counter(record["verdict"] for record in records),
        common=Counter(code for record in judged for code in mistakes(record)).most_common(8),
        waiting=[record for record in records if record["verdict"] == "unchecked"],
        strays=strays,
        advice=advice,
        urgency=_URGENCY,
    )

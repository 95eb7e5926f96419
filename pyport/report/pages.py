"""Self-contained HTML: one student's feedback, and the class's overview."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from pyport.report import chart, guide
from pyport.report.explaining import for_student, meaning
from pyport.report.gradebook import Record, mistakes, score_text
from pyport.report.listing import Layout
from pyport.report.text import inert
from pyport.result import MEANINGS, Result

# Those who need a person come first.
_URGENCY = {verdict: rank for rank, verdict in enumerate(reversed(MEANINGS))}
_LOCATED = {
    "proved": "proved: an edit here makes every case agree with Octave",
    "traced": "traced: the values lead back to this line, but no edit has proved it",
    "result": "the fault shows here, and may lie earlier",
}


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


def feedback(result: Result, student: str = "", student_id: str = "") -> str:
    charts = (
        result.charts or [each.parting.chart for each in result.findings if each.parting and each.parting.chart][:1]
    )
    title = student or result.submission
    about = [result.exercise and f"Exercise: {result.exercise}", student_id and f"Id: {student_id}"]
    about += [f"Handed in: {result.submission}"] * (title != result.submission)
    return _template("feedback.html").render(
        result=result,
        title=title,
        about=filter(None, about),
        layout=Layout(result),
        drawings=[drawing for each in charts for drawing in chart.drawings(each)],
        guide=lambda anchor: anchor and guide.sections().get(anchor),
        located=_LOCATED,
        meaning=meaning,
        student=student,
        for_student=for_student,
        with_code=_with_code,
    )


def _with_code(message: str) -> Markup:
    """Escaped, with what it quotes in backticks set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(inert(message)))))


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

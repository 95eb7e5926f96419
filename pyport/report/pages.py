"""Self-contained HTML: one student's feedback, and the templates that the class page shares with it."""

import functools
import re
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from pyport.report import chart, guide
from pyport.report.explaining import for_student, meaning
from pyport.report.gradebook import Record, mistakes, score_text
from pyport.report.listing import Layout
from pyport.report.scores import score_sentences, verdict_meaning
from pyport.report.text import inert
from pyport.result import MEANINGS, Result

# Everyone's text is escaped, so nothing else on a page can look like these.
_SCORE_BEGINS, _SCORE_ENDS = "<!--score-->", "<!--/score-->"
_LOCATED = {
    "proved": "proved: an edit here makes every case agree with Octave",
    "traced": "traced: the values lead back to this line, but no edit has proved it",
    "result": "the fault shows here, and may lie earlier",
}


@functools.cache
def template(name: str) -> jinja2.Template:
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
    scored = {**result.to_json(), "student": student, "id": student_id, "late": False}
    return template("feedback.html").render(
        result=result,
        title=title,
        score=Markup(_score(scored, bool(student))),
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


def with_score(page: bytes, record: Record, for_assistant: bool) -> bytes:
    """A student's page with the record's score and comment. The assistant's copy says where to enter a score."""
    before, found, rest = page.partition(_SCORE_BEGINS.encode())
    if found:
        after = rest.partition(_SCORE_ENDS.encode())[2] or rest
    elif "checked_score" in record or "decision" in record:  # a page of pyport 0.1
        before, heading, after = page.partition(b"</h1>")
        before += heading
    else:
        return page
    return before + _score(record, for_assistant).encode() + after


def _score(record: Record, for_assistant: bool) -> str:
    comment = record.get("decision", {}).get("comment", "")
    block = _score_block(record["verdict"], verdict_meaning(record), tuple(score_sentences(record)), comment)
    if for_assistant and record["score"] is None:
        block += template("to_decide.html").render(record=record)
    return _SCORE_BEGINS + block + _SCORE_ENDS


@functools.lru_cache(maxsize=256)  # most of a class shares a few of these
def _score_block(verdict: str, meaning: str, sentences: tuple[str, ...], comment: str) -> str:
    return template("score.html").render(verdict=verdict, meaning=meaning, sentences=sentences, comment=comment)

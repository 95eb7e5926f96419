"""A result for the terminal."""

import re
import textwrap
from collections.abc import Sequence

from pyport.findings import guide_of
from pyport.result import MEANINGS, Finding, Place, Result, Row

WIDTH = 100  # of all text that is wrapped
_WIDEST_NAME = 28
_LOCATED = {"proved": "; proved by an edit", "traced": "; traced, not proved", "result": "; only where it shows"}
# Control characters, which move the cursor or change colours, and those that reverse the text.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def inert(text: str) -> str:
    """Someone's text, unable to do anything but show."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return inert(text).replace("\n", "\\n").replace("\t", " ")


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """A table, with each column as wide as its longest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(one_line(indent + "  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows)


def _wrapped(text: str) -> list[str]:
    """No line ends within short quoted code. A NUL stands in for its spaces meanwhile, since inert text has none."""
    joined = re.sub(r"`[^`]*`", lambda code: code[0].replace(" ", "\0") if len(code[0]) < 60 else code[0], text)
    lines = textwrap.wrap(joined, WIDTH - 2, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def finding_text(finding: Finding) -> str:
    place = str(finding.place) + _LOCATED.get(finding.located or "", "")
    heading = " ".join(filter(None, ("note:" * finding.note, finding.code, place and f"({place})")))
    first, *frames = inert(finding.message).split("\n")
    lines = _wrapped(first) + frames
    if finding.parting and finding.parting.sentence not in finding.message:
        lines += _wrapped(f"Trace: {inert(finding.parting.sentence)}")
    for change in finding.fix:
        lines.append(one_line(f"Edit at {change.place}:"))
        lines += [
            one_line(f"  {sign} {line}") for sign, side in (("-", change.old), ("+", change.new)) for line in side
        ]
    if finding.guide and not finding.note:
        lines.append(
            f"See `pyport explain {finding.code if finding.guide == guide_of(finding.code) else finding.guide}`."
        )
    return "\n  ".join([one_line(heading), *lines])


def _table(rows: Sequence[Row]) -> str:
    def cell(row: Row, name: str, place: Place) -> str:
        text = one_line(name if len(name) <= _WIDEST_NAME else f"{name[: _WIDEST_NAME - 3]}...")
        if row.kind == "function" or not name:
            return f"{text}()" * bool(name)
        where = f"{place.cell}:{place.line}" if place.cell else place.line
        return f'{where} "{text}"' if row.kind == "printed" and any(map(str.isdigit, name)) else f"{where} {text}"

    table = [("", "Octave", "Port", "")]
    table += [
        (row.status, cell(row, row.original, row.original_place), cell(row, row.port, row.port_place), row.detail)
        for row in rows
    ]
    return aligned(table, "  ")


def render(result: Result) -> str:
    score = "" if result.score is None else f", score {result.score:g} of {result.max_score:g}"
    statuses = [f"{name}: {status}" for name, status in result.parts.items()]
    statuses += [f"{name}: {status} (not scored)" for name, status in result.extras.items()]
    head = f"{one_line(result.submission)}: {result.verdict.upper()}{score} ({MEANINGS[result.verdict]})"
    closing = [one_line(str(used)) for used in result.used if not result.rows]
    closing += [f"Compared with {result.answered_by}."] * result.compared
    summary = f"{head}\n\n{_table(result.rows)}" if result.rows else f"{head}\n  {'   '.join(statuses)}"
    sections = [summary, *map(finding_text, result.findings)]
    return "\n\n".join(filter(None, [*sections, "\n".join(closing)]))

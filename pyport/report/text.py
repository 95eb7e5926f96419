"""A result for the terminal."""

import re
import textwrap

from pyport.findings import guide_of
from pyport.result import MEANINGS, Finding, Result

_WIDTH = 100
_LOCATED = {"proved": "; proved by an edit", "traced": "; traced, not proved", "result": "; only where it shows"}
# Control characters, which move the cursor or change colours, and those that reverse the text.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def inert(text: str) -> str:
    """Someone's text, unable to do anything but show."""
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return inert(text).replace("\n", "\\n").replace("\t", " ")


def finding_text(finding: Finding) -> str:
    place = str(finding.place) + _LOCATED.get(finding.located or "", "")
    heading = " ".join(filter(None, ("note:" * finding.note, finding.code, place and f"({place})")))
    first, *trace = inert(finding.message).split("\n")
    if finding.parting and finding.parting.sentence not in finding.message:
        first += f" {inert(finding.parting.sentence)}"
    lines = textwrap.wrap(first, _WIDTH - 2, break_long_words=False, break_on_hyphens=False) + trace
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


def render(result: Result) -> str:
    score = "" if result.score is None else f", score {result.score:g} of {result.max_score:g}"
    statuses = [f"{name}: {status}" for name, status in result.parts.items()]
    statuses += [f"{name}: {status} (not scored)" for name, status in result.extras.items()]
    head = f"{one_line(result.submission)}: {result.verdict.upper()}{score} ({MEANINGS[result.verdict]})"
    closing = [one_line(str(used)) for used in result.used] + [f"Compared with {result.answered_by}."] * result.compared
    sections = [f"{head}\n  {'   '.join(statuses)}", *map(finding_text, result.findings)]
    return "\n\n".join(filter(None, [*sections, "\n".join(closing)]))

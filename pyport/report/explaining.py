"""What a finding's code means, for `pyport explain` and the pages."""

import difflib
import textwrap

from pyport.errors import PyportError
from pyport.findings import CATALOGUE
from pyport.findings.notes import DIFFERENCES, REMARKS
from pyport.report import guide
from pyport.result import Finding

_WIDTH = 100


def meaning(code: str) -> str:
    """In plain words, as a heading."""
    summary = CATALOGUE[code].summary if code in CATALOGUE else code
    return summary if summary.startswith(("theta", "pyport")) else summary[0].upper() + summary[1:]


def for_student(finding: Finding) -> str:
    """Its message, without the step that only an assistant can take. The class's page has that."""
    step = CATALOGUE[finding.code].step if finding.code in CATALOGUE else ""
    return finding.message.removesuffix(step).rstrip()


def explanation(code: str) -> str:
    """For a code, or for a section of the guide by its anchor, with or without the file's name before it."""
    code, sections = code.rpartition("#")[2], guide.sections()
    if code not in CATALOGUE and code in sections:
        return sections[code].text
    if code not in CATALOGUE:
        near = difflib.get_close_matches(code, [*CATALOGUE, *sections], 1)
        hint = f"Did you mean {near[0]}?" if near else "`pyport explain` lists them."
        raise PyportError(f"No finding has the code {code!r}. {hint}")
    entry = CATALOGUE[code]
    remark = "This is a note, which costs no points." if code in DIFFERENCES or code in REMARKS else entry.step
    opening = textwrap.fill(f"{code}: {entry.summary}. {remark}", _WIDTH, break_on_hyphens=False)
    return f"{opening}\n\n{sections[entry.guide].text}" if entry.guide else opening


def index() -> str:
    codes = [f"  {code:<24}{entry.summary}" for code, entry in sorted(CATALOGUE.items())]
    return "\n".join(["Codes:", *codes, "", "Sections of the guide:", *(f"  {anchor}" for anchor in guide.sections())])

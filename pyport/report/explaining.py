"""What a finding's code means, for `pyport explain` and the pages."""

import difflib
import textwrap

from pyport.errors import PyportError
from pyport.findings import CATALOGUE
from pyport.findings.entry import Entry
from pyport.findings.notes import DIFFERENCES, REMARKS
from pyport.report import guide
from pyport.report.text import WIDTH
from pyport.result import MEANINGS, Finding


def _entry(code: str) -> Entry | None:
    """The table of edits is slow to load, and most pages do not need it."""
    return CATALOGUE.get(code) or _every_entry().get(code)


def _every_entry() -> dict[str, Entry]:
    from pyport.locating.edits.kinds import KINDS

    return {kind.code: Entry(kind.summary, kind.says, kind.guide) for kind in KINDS} | CATALOGUE


def meaning(code: str) -> str:
    """In plain words, as a heading."""
    summary = entry.summary if (entry := _entry(code)) else code
    return summary if summary.startswith(("theta", "pyport")) else summary[0].upper() + summary[1:]


def for_student(finding: Finding) -> str:
    """Its message, without the step that only an assistant can take. The class's page has that."""
    if finding.code == "no-octave":  # its whole message is about installing Octave
        return "It is in Octave, which could not be run where it was checked."
    return without_step(finding.code, finding.message)


def without_step(code: str, message: str) -> str:
    return message.removesuffix(CATALOGUE[code].step if code in CATALOGUE else "").rstrip()


def explanation(code: str) -> str:
    """For a code, a verdict, or a section of the guide by its anchor, with or without the file's name before it."""
    code, sections = code.rpartition("#")[2], guide.sections()
    entry = _entry(code)
    if entry is None and code in sections:
        return sections[code].text
    if entry is None and (verdict := next((each for each in MEANINGS if each == code.lower()), None)):
        return f"{verdict} is a verdict on a whole hand-in: {MEANINGS[verdict]}."
    if entry is None:
        near = difflib.get_close_matches(code, [*_every_entry(), *sections], 1)
        hint = f"Did you mean {near[0]}?" if near else "`pyport explain` lists them."
        raise PyportError(f"No finding has the code {code!r}. {hint}")
    remark = "This is a note, which costs no points." if code in DIFFERENCES or code in REMARKS else entry.step
    opening = textwrap.fill(f"{code}: {entry.summary}. {remark}", WIDTH, break_on_hyphens=False)
    return f"{opening}\n\n{sections[entry.guide].text}" if entry.guide else opening


def index() -> str:
    codes = [f"  {code:<24}{entry.summary}" for code, entry in sorted(_every_entry().items())]
    return "\n".join(["Codes:", *codes, "", "Sections of the guide:", *(f"  {anchor}" for anchor in guide.sections())])

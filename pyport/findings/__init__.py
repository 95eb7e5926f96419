"""The one catalogue of findings. The manual's tables are made from it."""

from pyport.findings.entry import Entry
from pyport.findings.mistakes import FAULTS, OF_ANY_EXERCISE, OF_EX1
from pyport.findings.notes import DIFFERENCES, REMARKS
from pyport.findings.obstacles import OBSTACLES
from pyport.result import Finding, Place

CATALOGUE: dict[str, Entry] = {**OF_EX1, **OF_ANY_EXERCISE, **FAULTS, **DIFFERENCES, **REMARKS, **OBSTACLES}
_NOWHERE = Place()


def message(code: str, *details: object, **named: object) -> str:
    return CATALOGUE[code].message.format(*details, **named)


def finding(code: str, place: Place = _NOWHERE, *details: object, **named: object) -> Finding:
    """An obstacle's message ends with the step that would help."""
    entry = CATALOGUE[code]
    text = f"{message(code, *details, **named)} {entry.step}".rstrip()
    return Finding(code, text, place, code in DIFFERENCES or code in REMARKS, entry.guide)


def guide_of(code: str) -> str:
    return CATALOGUE[code].guide if code in CATALOGUE else ""

"""The one catalogue of findings. The manual's tables are made from it."""

from pyport.findings.entry import Entry
from pyport.findings.mistakes import FAULTS, OF_ANY_EXERCISE, OF_EX1
from pyport.findings.notes import DIFFERENCES, REMARKS
from pyport.findings.obstacles import OBSTACLES
from pyport.findings.programs import OF_PROGRAMS
from pyport.result import Finding, Place

GROUPS: dict[str, tuple[str, dict[str, Entry]]] = {
    "Mistakes in ex1": ("Each is recognised from the numbers, also two at once, and must fit every case.", OF_EX1),
    "Mistakes in any exercise": ("Each is named only if it explains an output's whole difference.", OF_ANY_EXERCISE),
    "Other faults": ("What only follows from another finding is left out.", FAULTS),
    "Faults in a whole program": ("Where the original is a script.", OF_PROGRAMS),
    "Differences": ("These notes cost no points, but make a hand-in `equivalent` and not `faithful`.", DIFFERENCES),
    "Remarks": ("These notes only inform.", REMARKS),
    "Why a hand-in is unchecked": ("Beside another verdict, the same code is only a note.", OBSTACLES),
}
CATALOGUE = {code: entry for _, entries in GROUPS.values() for code, entry in entries.items()}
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

"""Authors edit the exercise's data file, and then do not hand it in. How their program fails shows the edit."""

import re
from dataclasses import dataclass

from pyport.adapting.evidence import Dossier

_LABEL = re.compile(r"""\[\s*["']([^"'\n]+)["']\s*\]|\w\.(\w+)\b(?!\()""")
_EMPTY_NUMBER = re.compile(r"could not convert string to float: ''$")


@dataclass(frozen=True)
class EditedData:
    name: str
    content: bytes
    how: str  # such as "with the header x,y"


def expected(dossier: Dossier) -> EditedData | None:
    """The main data file as the program seems to expect it, if it failed on the exercise's own."""
    code, exercise = dossier.code, dossier.exercise
    content = next(iter(exercise.data.values()), None)
    if code.main_data is None or code.data[code.main_data] is not content or not exercise.functions:
        return None
    errors = [failure.text for watched in dossier.watched for failure in watched.failures]
    if content.endswith(b"\n") and any(_EMPTY_NUMBER.search(error) for error in errors):
        return EditedData(code.main_data, content.rstrip(), "without a line end after the last row")
    labels = _labels("\n".join(code.texts.values()), exercise.functions[0].knowledge.column_labels)
    lacking = (error for error in errors if error.startswith(("KeyError", "AttributeError: 'DataFrame'")))
    if any(f"'{label}'" in error for error in lacking for label in labels):
        header = ",".join(f'"{label}"' for label in labels)
        return EditedData(code.main_data, f"{header}\n".encode() + content, f"with the header {header}")
    return None


def _labels(text: str, patterns: tuple[str, ...]) -> list[str]:
    """The first label in the code that fits each column; none unless each has one."""
    used = [quoted or attribute for quoted, attribute in _LABEL.findall(text)]
    found = [next((label for label in used if re.fullmatch(pattern, label.lower())), "") for pattern in patterns]
    return found if all(found) else []

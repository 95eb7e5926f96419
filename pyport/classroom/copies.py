"""Hand-ins with the same code, whatever their comments, layout and file names.

Renamed variables are not looked through: in a function of ten lines, honest solutions would then be alike.
"""

import contextlib
import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence

from pyport.bridge import mfile
from pyport.handin import notebook
from pyport.handin.files import MAX_SOURCE, HandIn
from pyport.report.gradebook import Record, label_of, mistakes

# A comment or a docstring, or else a word that counts. This must not fail on Python 2 or on broken code.
_PYTHON = re.compile(r"""#.*|"{3}(?s:.*?)(?:"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)|("[^"\n]*"?|'[^'\n]*'?|\w+|\S)""")


def likeness(handin: HandIn) -> str:
    """A digest that copies share. It is empty where there is no code."""
    files = {words for name, content in handin.code.items() if (words := _words(name.lower(), content))}
    return hashlib.sha256(ascii(sorted(files)).encode()).hexdigest()[:16] if files else ""


def _words(name: str, content: bytes) -> str:
    text = ""
    if name.endswith(".ipynb"):
        with contextlib.suppress(ValueError):
            text = "\n".join(cell.text for cell in notebook.read(content)[0])[:MAX_SOURCE]
    else:
        text = mfile.decode(content)
    if name.endswith(".m"):
        return " ".join(re.findall(r"\w+|\S", mfile.without_comments(text)))
    return " ".join(filter(None, _PYTHON.findall(text)))


def copies(records: Sequence[Record]) -> list[list[Record]]:
    """The largest group first. A team's members share their hand-in by right."""
    groups = defaultdict(list)
    for record in records:
        if record.get("likeness") and not _is_as_handed_out(record):
            groups[record["likeness"]].append(record)
    found = [group for group in groups.values() if len({each.get("team") or label_of(each) for each in group}) > 1]
    return sorted(found, key=len, reverse=True)


def _is_as_handed_out(record: Record) -> bool:
    """Whether it is a starter, ours or the course's own, or the originals handed back."""
    is_starter = record["verdict"] == "unfinished" and set(record["parts"].values()) == {"missing"}
    return is_starter or "imports-reference" in mistakes(record)

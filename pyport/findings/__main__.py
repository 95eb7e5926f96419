"""`python -m pyport.findings` prints docs/findings.md."""

from pyport.findings import GROUPS

_HEAD = """# Findings

A *finding* is one thing that pyport tells the author of a hand-in. Here is one from [a check](checking.md):

```text
sequential-update (two_decimals.py, line 14; proved by an edit)
  One parameter is updated from the other's new value, so they do not move together. ...
```

It begins with its *code*, which stays the same from release to release. Then come its place and
[how sure that is](locating.md), and a message about this hand-in. A finding that begins with `note:` costs no points.

Look a code up below, or run `pyport explain sequential-update`. A link leads to the guide's section on the mistake. A
mistake that is known only from the edit that mends it has one of [the edits' codes](locating.md).

This page is made from the catalogue by `python -m pyport.findings > docs/findings.md`.
"""


def page() -> str:
    lines = [_HEAD]
    for title, (introduction, entries) in GROUPS.items():
        has_steps = any(entry.step for entry in entries.values())
        lines += [f"## {title}\n", f"{introduction}\n"]
        lines += ["| Code | Meaning |" + " What helps |" * has_steps, "| --- | --- |" + " --- |" * has_steps]
        for code, entry in entries.items():
            name = f"[`{code}`](translating.md#{entry.guide})" if entry.guide else f"`{code}`"
            lines.append(f"| {name} | {entry.summary} |" + f" {entry.step} |" * has_steps)
        lines.append("")
    return "\n".join(lines).rstrip()


if __name__ == "__main__":
    print(page())

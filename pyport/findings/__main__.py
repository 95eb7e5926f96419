"""`python -m pyport.findings` prints docs/findings.md."""

from pyport.findings import GROUPS

_HEAD = """# Findings

Every finding has a code, which stays the same from release to release. `pyport explain CODE` says more about one.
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

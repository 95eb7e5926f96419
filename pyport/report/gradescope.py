"""A result as Gradescope's autograder reads it."""

from dataclasses import replace
from typing import Any

from pyport.report import text
from pyport.report.explaining import for_student
from pyport.result import Result


def render(result: Result) -> dict[str, Any]:
    findings = [replace(finding, message=for_student(finding)) for finding in result.findings]
    report = {
        "output": text.render(replace(result, findings=findings)),
        "output_format": "text",
        "visibility": "visible",
    }
    if result.score is None:
        # Gradescope demands a score, so the zero is marked as none.
        notice = "NOT GRADED YET: the 0 is a placeholder, and a person will look at this hand-in."
        waiting = {"name": "needs a person", "status": "failed", "output": notice, "output_format": "text"}
        return {**report, "score": 0, "output": f"{notice}\n\n{report['output']}", "tests": [waiting]}
    tests = [
        {
            "name": part,
            "score": result.points[part] if status == "pass" else 0,
            "max_score": result.points[part],
            "status": "passed" if status == "pass" else "failed",
        }
        for part, status in result.parts.items()
    ]
    return {**report, "score": result.score, "tests": tests}

"""`pyport explain`, and charts of any numbers."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import command, port

from pyport.findings import CATALOGUE
from pyport.report import chart, gradescope, guide, pages
from pyport.report.explaining import explanation
from pyport.result import Chart


def test_a_code_is_explained_with_its_section_of_the_guide():
    said = command("explain", "population-std").stdout
    assert said.startswith("population-std: a deviation is divided by m, not by m - 1.")
    assert re.search(r"Right +np.std\(v, ddof=1\) +10\n", said)
    assert "v = [10; 20; 30]" in said
    assert command("explain", "docs/translating.md#std").stdout.strip() in said


def test_an_unknown_code_gets_the_nearest():
    done = command("explain", "populaton-std")
    assert (done.returncode, "Did you mean population-std?" in done.stderr) == (2, True)
    assert "  population-std " in command("explain").stdout


def test_a_verdict_is_explained_as_it_is_printed():
    assert explanation("UNCHECKED").endswith("a person must look.")


def test_every_section_that_a_code_names_can_be_shown():
    assert {entry.guide for entry in CATALOGUE.values()} - {""} <= set(guide.sections())
    for section in guide.sections().values():
        assert section.text.startswith(section.title)
        assert "<a " not in section.html


@given(st.lists(st.tuples(st.floats(), st.floats()), min_size=1, max_size=5), st.booleans())
def test_a_chart_of_any_numbers_has_finite_coordinates(pairs, dots):
    octave, handin = ([(k + 1.0, pair[side]) for k, pair in enumerate(pairs)] for side in (0, 1))
    for drawing in chart.drawings(Chart("", "", "", octave, handin, dots=dots)):
        assert all(math.isfinite(float(each)) for each in re.findall(r"[^ ,]+", f"{drawing.octave} {drawing.handin}"))


@pytest.mark.usefixtures("no_octave")
@pytest.mark.parametrize(
    "files",
    [
        {"computeCost.m": "function J = computeCost(X, y, theta)\n  J = mine;\n"},
        {"ex1.py": port(step="import mine; theta = mine.f()")},
    ],
)
def test_a_student_whose_code_could_not_run_sees_it_and_is_told_of_no_option(check, files):
    result = check(files)
    page, output = pages.feedback(result, "Example"), gradescope.render(result)["output"]
    assert (result.verdict, any("mine" in line for each in result.excerpts for line in each.lines)) == (
        "unchecked",
        True,
    )
    assert re.search("--python|install-octave", result.findings[0].message)
    assert not re.search("--python|install-octave", page + output)

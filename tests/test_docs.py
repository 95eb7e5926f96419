"""What the docs show is what happens."""

import re
import shlex

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import NUMPY, ROOT, command, console_examples

from pyport.findings import CATALOGUE, GROUPS
from pyport.findings.__main__ import page as page_of_findings

GUIDE = (ROOT / "docs/translating.md").read_text(encoding="utf-8")
OCTAVE, PYTHON = (re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL) for language in ("octave", "python"))
ROWS = re.findall(r"^\| (Octave|Tempting|Right) \| `(.*)` \| `?(.*?)`? \|$", GUIDE, re.MULTILINE)


def in_octave(octave, code):
    statements, last = re.fullmatch(r"(.*; (?![^\[]*\]))?(.*)", code).groups("")
    printed = octave.eval(f"{OCTAVE[2]}{statements} r = {last}; fprintf('%.17g ', size(r), r');")
    rows, columns, *values = map(float, printed.split())
    return np.reshape(values, (int(rows), int(columns)))


def in_python(code):
    names = {"np": np}
    statements, _, last = code.rpartition("\n" if "\n" in code else "; ")
    exec(PYTHON[2] + statements, names)
    return np.atleast_2d(eval(last, names))


@pytest.mark.parametrize(("kind", "code", "shown"), ROWS)
def test_each_example_gives_what_the_guide_says(octave, kind, code, shown):
    if shown == "an error":
        with pytest.raises(np.linalg.LinAlgError):
            in_python(code)
    else:
        actual, expected = in_octave(octave, code) if kind == "Octave" else in_python(code), in_octave(octave, shown)
        assert actual.shape == expected.shape
        assert_allclose(actual, expected, rtol=1e-12)


def test_the_loops_give_what_the_guide_says(octave):
    (loop, shown), (tempting, its_shown) = (re.split(r"  [%#] gives ", code[3]) for code in (OCTAVE, PYTHON))
    assert in_octave(octave, loop.replace("\n", "; ")).tolist() == in_octave(octave, shown.strip()).tolist()
    assert in_python(tempting).tolist() == in_octave(octave, its_shown.strip()).tolist()


def test_the_right_line_agrees_with_octave_and_the_tempting_one_does_not():
    assert len(ROWS) == len(re.findall(r"^\| \w+ \|", GUIDE, re.MULTILINE)) > 40
    for octave, tempting, right in zip(ROWS[::3], ROWS[1::3], ROWS[2::3], strict=True):
        assert octave[2] == right[2] != tempting[2]


def test_ex1_side_by_side(check):
    assert check({"computeCost.m": OCTAVE[0], "gradientDescent.m": OCTAVE[1]}).verdict == "faithful"
    assert check(NUMPY + PYTHON[0] + PYTHON[1]).verdict == "faithful"


def test_findings_point_to_sections_that_exist():
    sections = {title.lower().replace(" ", "-") for title in re.findall(r"^### (.*)", GUIDE, re.MULTILINE)}
    assert {entry.guide for entry in CATALOGUE.values()} - {""} <= sections


def test_the_page_of_findings_is_the_catalogue():
    assert (ROOT / "docs/findings.md").read_text(encoding="utf-8") == page_of_findings() + "\n"
    assert sum(len(entries) for _, entries in GROUPS.values()) == len(CATALOGUE), "a code has two meanings"


PAGES = ["README.md", "docs/checking.md", "docs/confinement.md", "docs/handouts.md", "docs/port.md"]
PAGES += ["docs/comparing.md", "docs/exercises.md", "docs/locating.md", "docs/tracing.md"]
SHOWN = [example for page in PAGES for example in console_examples((ROOT / page).read_text("utf-8"))]


@pytest.mark.parametrize(("folder", "line", "shown"), SHOWN, ids=[line for _, line, _ in SHOWN])
def test_the_docs_show_real_output(folder, line, shown):
    printed = command(*shlex.split(line), cwd=ROOT / folder).stdout
    assert re.fullmatch(shown, printed), printed


def test_every_link_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")]:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            assert not anchor or anchor in anchors(target), (page.name, file, anchor)

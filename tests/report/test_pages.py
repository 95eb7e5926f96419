"""A hand-in's page, in a real browser."""

import json

import pytest
from support import NUMPY, ROOT, command, cost, descent, notebook, port, write

import pyport
from pyport.report import pages

pytestmark = pytest.mark.browser
MARKUP = "<img src=x onerror=alert(1)>"


def shown(page, tmp_path, result, *about):
    (tmp_path / "page.html").write_text(pages.feedback(result, *about), encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri())


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_of_one_handin(page, tmp_path):
    command("check", ROOT / "examples/handins/two_decimals.py", "--html", tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    assert page.inner_text("#finding-1 b") == "1. One parameter is updated from the other's new value"
    assert "temp = v.copy(); temp[0] = 0; v" in page.inner_text("#finding-1 details")
    assert "temp = theta" in page.inner_text(".yours .marked")
    assert page.inner_text(".message code") == "temp = theta"
    assert "theta = theta - alpha" in page.inner_text(".original .marked")
    assert page.locator(".value mark").count() == 2
    assert "function [theta, J_history] = gradientDescent" in page.inner_text(".original")
    # The two curves coincide to the eye, but their difference fills its chart.
    assert page.locator("figure.difference").count() == 2
    assert page.locator("figure.difference polyline").first.bounding_box()["height"] > 150
    assert fits_a_phone(page)


def test_the_lines_that_part_stand_side_by_side_with_their_values(page, tmp_path):
    original = "function B = flipped(A)\nB = 2 * A;\nB([1 2], :) = B([2 1], :);\nend\n"
    text = f"def flipped(A):\n    B = 2 * A  # {MARKUP}\n    B[0], B[1] = B[1], B[0]\n    return B\n"
    write(tmp_path, {"flipped.m": original, "port.py": text})
    shown(page, tmp_path, pyport.compare(tmp_path / "flipped.m", tmp_path / "port.py", "flipped([1.5 2; 3 4.5])"))

    left, right = page.locator(".original .marked"), page.locator(".yours .marked")
    assert "B([1 2], :) = B([2 1], :);" in left.inner_text()
    assert "B[0], B[1] = B[1], B[0]" in right.inner_text()
    assert left.bounding_box()["x"] + left.bounding_box()["width"] <= right.bounding_box()["x"]
    assert page.locator(".original .marked + .value mark").all_inner_texts() == ["3", "4"]
    assert page.locator(".yours .marked + .value mark").all_inner_texts() == ["6", "9"]
    assert page.locator(".yours i.k").all_inner_texts() == ["def", "return"]
    assert MARKUP in page.inner_text(".yours i.c")
    assert "proved" in page.inner_text("#finding-1")
    assert "B[0], B[1] = B[1], B[0]" in page.inner_text(".removed")
    page.get_by_role("link", name="flipped.m, line 3").click()
    assert page.inner_text(":target") == left.inner_text()
    right.get_by_role("link").click()
    assert page.get_attribute(":target", "id") == "finding-1"


def test_a_script_stands_beside_its_port(page, tmp_path):
    shown(page, tmp_path, pyport.compare(ROOT / "examples/ex2/ex2.m", ROOT / "examples/ex2/ex2.py"))
    assert "sigma = std(data(:, 1:2));" in page.inner_text(".original .fault")
    assert "sigma = data[:, :2].std(axis=0)" in page.inner_text(".yours .fault")
    assert fits_a_phone(page)
    assert page.locator("#comparison td", has_text="0.907655").bounding_box()["width"] > 200, "or numbers break in two"


def test_a_notebooks_helpers_and_top_level_lines_are_shown(page, tmp_path, check):
    helper = 'def misses(X, y, theta):\n    """Errors,\n    if any."""\n    return X @ theta - y  # ' + "long " * 60
    unused = "UNUSED = 3\nHALF = 0.25"
    cells = json.loads(
        notebook(NUMPY, unused, helper, cost("return HALF * np.mean(misses(X, y, theta) ** 2)"), descent())
    )
    cells["cells"][3]["execution_count"] = 17
    shown(page, tmp_path, check({"ex1.ipynb": json.dumps(cells)}), "Ada Example", "4711")
    yours = "\n".join(page.locator(".yours").all_inner_texts())
    assert "ex1.ipynb, cell 4 (In [17])" in yours
    assert "HALF = 0.25" in yours
    assert yours.count("def misses") == yours.count("def computeCost") == 1
    assert '    if any."""' in page.locator(".yours i.s").all_inner_texts()
    assert page.inner_text("#about").startswith("Exercise: ex1 · Id: 4711")
    assert fits_a_phone(page)


def test_a_note_is_said_to_cost_nothing(page, tmp_path, check):
    shown(page, tmp_path, check(port().replace("computeCost", "compute_cost")))
    assert "costs no points" in page.inner_text(".finding.note")
    assert "Score: 1 of 1" in page.inner_text("#verdict")
    assert not page.locator("figure.difference").count()


def test_an_unchecked_page_has_the_code_and_says_what_it_leaves_out(page, tmp_path, check):
    lines = [
        "x = '" + "a" * 2500 + "'",
        *(f"# {k}" for k in range(1500)),
        port(step="import absent; theta = absent.f()"),
    ]
    result = check("\n".join(lines), points={"cost": 4, "theta": 4, "history": 2})
    assert result.verdict == "unchecked"
    shown(page, tmp_path, result, "Ada Example")
    assert "the most that it can earn is 10" in page.inner_text("#verdict")
    assert "ex1.py" in page.inner_text(".yours h3")
    assert "import absent" in page.inner_text(".marked")
    assert "506 more characters are not shown" in page.inner_text(".yours")
    left_out = sum(int(text.split()[0]) for text in page.locator(".gap").all_inner_texts())
    assert left_out + page.locator(".line").count() == len("\n".join(lines).splitlines())
    assert "--python" in result.findings[0].message
    assert "--python" not in page.content()

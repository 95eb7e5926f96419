"""The class page and the pages that it leads to, opened from disk in a real browser."""

import pytest
from support import NUMPY, RECORD, RIGHT, STEP, WRONG, cost, port, write

import pyport
from pyport.report import overview
from pyport.report.gradebook import Book

pytestmark = pytest.mark.browser
MARKUP = "<img src=x onerror=alert(1)>"
ABSENT = "a_package_with_a_name_so_long_that_it_used_to_be_cut_off_before_its_useful_part"
WORK = {
    "Łukasz Exämple": RIGHT.replace("gradientDescent", "gradient_descent"),
    "Example Ørn": WRONG,
    "Example Step": port(step=f"{STEP} * 2"),
    "Example History": port(record=f"{RECORD} * 2"),
    "Example Copy": WRONG + "# mine\n",
    f"Ünal {MARKUP}": port(step=f"import {ABSENT}; theta = {ABSENT}.f() # {MARKUP}"),
    "Example Changed": NUMPY + cost(),
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    files = {f"{name}_{k}_assignsubmission_file/ex1.py": code for k, (name, code) in enumerate(WORK.items(), 71)}
    files |= {f"Example Paper_{k}_assignsubmission_file/report.pdf": "" for k in range(100, 120)}
    decisions = f"student,id,score,comment\n,77,5,Oral exam {MARKUP}\n,100,much,\n"
    for change in ({"out/decisions.csv": decisions}, {"in/Example Changed_77_assignsubmission_file/ex1.py": NUMPY}):
        write(folder, {f"in/{name}": code for name, code in files.items()} | change)
        grades = pyport.grade(folder / "in", folder / "out", points={"cost": 4, "theta": 4, "history": 2})
    return grades.files[0].parent


@pytest.fixture
def ids(page, out):
    """Opens the class page, and gives the ids in the rows that show."""
    page.goto((out / "index.html").as_uri())
    return page.locator("#students tbody tr:visible td:nth-child(2)").all_text_contents


def test_it_names_the_exercise_the_maximum_and_what_codes_mean(page, ids):
    assert "Maximum score: 10" in page.inner_text("#about")
    assert page.inner_text("#counts").startswith("27 students")
    assert "The function has another name" in page.inner_text("#notes")
    assert page.get_by_role("heading", name="Notes, which cost no points").is_visible()
    assert page.locator("#copies a").all_inner_texts() == ["Example Copy", "Example Ørn"]
    assert "row 3 for Example Paper (100)" in page.inner_text("#bad-rows")


def test_need_a_person_gives_every_row_its_whole_reason_and_the_next_step(page, ids):
    text = page.inner_text("#waiting")
    for words in (f"It needs {ABSENT}, which is neither", "--python PATH", "only report.pdf", "decisions.csv"):
        assert words in text
    assert "It was given 5, but the hand-in has changed since" in text
    assert page.locator("#waiting tr").count() == 22
    assert page.evaluate("[...document.querySelectorAll('body *')].every(e => getComputedStyle(e).overflowY != 'auto')")


def test_an_unchecked_page_has_the_code_the_points_and_where_to_enter_a_score(page, ids):
    page.locator("#waiting a", has_text="Ünal").click()
    assert page.inner_text("h1") == f"Ünal {MARKUP}"
    assert MARKUP in page.inner_text(".marked")
    text = page.inner_text("body")
    for words in ("ex1.py", "def computeCost", "theta: unchecked, worth 4", "from 0 to 10 in decisions.csv", "id 76"):
        assert words in text
    assert ("--python" in text, "Example" in page.content()) == (False, False)


def test_a_decided_page_has_the_score_and_the_comment(page, ids):
    page.locator("#outdated a").click()
    assert "Score: 5 of 10. A person gave this score" in page.inner_text("#verdict")
    assert f"Oral exam {MARKUP}" in page.inner_text("#comment")
    assert "decisions.csv" not in page.content()


def show_class(page, folder, *fields):
    """The page of a class that is given as records, each with these fields of its own."""
    common = {"late": False, "verdict": "wrong", "score": 0, "max_score": 3000, "findings": [], "feedback": "a.html"}
    records = [{"student": f"example{k}", "id": str(k), **common, **own} for k, own in enumerate(fields)]
    write(folder, {"index.html": overview.render(Book(records, [], "folder", "ex1"), [], [], [])})
    page.goto((folder / "index.html").as_uri())


def test_each_count_is_the_number_of_rows_that_it_shows(page, tmp_path):
    kinds = [("differs", False), ("history-differs", False), ("differs", True), ("differs", False)]
    show_class(page, tmp_path, *({"findings": [{"code": code, "note": note}] * 2} for code, note in kinds))
    page.fill("#search", "nobody")
    found = []
    for row in page.locator("#mistakes tr, #notes tr").all():
        row.locator("a").click()
        shown = page.locator("#students tbody tr:visible td:nth-child(2)").all_text_contents()
        found.append((row.inner_text().split()[0], row.inner_text().split()[-1], shown))
    assert found == [("differs", "2", ["0", "3"]), ("history-differs", "1", ["1"]), ("differs", "1", ["2"])]


def test_the_reason_is_the_obstacle_and_not_a_mistake_beside_it(page, tmp_path):
    findings = [{"code": code, "note": False, "message": f"It is {code}."} for code in ("differs", "too-slow")]
    show_class(page, tmp_path, {"verdict": "unchecked", "score": None, "findings": findings})
    assert (page.inner_text("#waiting td + td"), "--timeout" in page.inner_text("#waiting")) == (
        "It is too-slow.",
        True,
    )


@pytest.mark.parametrize(
    ("typed", "found"),
    [("lukasz", "71"), ("example, Lukasz", "71"), ("orn example", "72"), ("other-name", "71"), ("oral", "77")],
)
def test_search(page, ids, typed, found):
    page.fill("#search", typed)
    assert ids() == [found]


@pytest.mark.parametrize("leave", ["#students tbody a:visible", "nav a"])
def test_back_and_reload_keep_the_sort_and_the_filter(page, ids, leave):
    page.fill("#search", "example")
    page.select_option("#verdict", "wrong")
    for _ in range(2):
        page.get_by_role("button", name="Id", exact=True).click()
    assert ids() == ["75", "73", "72"]
    page.locator(leave).first.click()
    for go in (page.go_back, page.reload):
        go()
        controls = page.input_value("#search"), page.input_value("#verdict"), page.inner_text("[aria-sort=descending]")
        assert (ids(), controls) == (["75", "73", "72"], ("example", "wrong", "Id"))


def test_at_a_phones_width_nothing_is_cut_and_no_name_is_broken(page, ids):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.querySelectorAll('td, th')].every(e => e.scrollWidth <= e.clientWidth + 1)")
    assert page.locator("#students a", has_text="Example History").bounding_box()["height"] < 25
    page.select_option("#verdict", "equivalent")
    assert ids() == ["71"]


def test_a_class_of_thousands_sorts_by_number(page, tmp_path):
    show_class(page, tmp_path, *({"score": k * 7 % 3000} for k in range(3000)))
    page.get_by_role("button", name="Score").click()
    assert page.locator("#students td:nth-child(5)").all_text_contents() == list(map(str, range(3000)))

"""The pages, in a real browser."""

import shutil

import pytest
from generated_class import write_class
from playwright.sync_api import sync_playwright
from support import ROOT, command, port, write

import pyport

pytestmark = pytest.mark.browser
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "these tests need Chromium or Chrome on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A page that fails the test on any script error, dialog or request beyond the file itself."""
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request))
    yield page
    page.close()
    assert not trouble


@pytest.mark.parametrize("size", [30, 1000])
def test_the_class_page(page, tmp_path, size):
    verdicts = list(write_class(tmp_path / "class", size).values())
    write(tmp_path / "class", {f"Ünal {MARKUP}.py": port(before=f"import absent # {MARKUP}")})
    pyport.grade(tmp_path / "class", tmp_path / "out")
    page.goto((tmp_path / "out/index.html").as_uri())
    names = page.locator("#students tbody tr:not([hidden]) a")

    assert f"{verdicts.count('wrong')} wrong" in page.inner_text("#counts")
    assert (names.count(), names.first.inner_text()) == (size + 1, f"Ünal {MARKUP}")
    page.select_option("#verdict", "wrong")
    assert names.count() == verdicts.count("wrong") > 0
    page.select_option("#verdict", "")
    for _ in range(2):
        page.get_by_role("button", name="Score").click()
    assert page.locator("#students tbody tr").first.get_attribute("data-verdict") == "faithful"
    commonest = page.locator("#mistakes tr").first
    commonest.locator("a").click()
    assert names.count() == int(commonest.inner_text().split()[-1])
    page.fill("#search", "unal")
    names.click()
    assert page.inner_text("h1") == f"Ünal {MARKUP}"
    assert MARKUP in page.inner_text(".marked")
    assert "example0" not in page.content()


def test_the_page_of_one_handin(page, tmp_path):
    command("check", ROOT / "examples/handins/two_decimals.py", "--html", tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    assert "sequential-update" in page.inner_text(".finding")
    assert "theta = temp" in page.inner_text(".marked")
    assert page.locator("svg polyline").count() == 4

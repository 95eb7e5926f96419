"""A result's page, as a notebook displays it."""

import pytest
from support import WRONG


@pytest.mark.browser
def test_the_frame_fits_the_page_and_keeps_to_itself(page, check, tmp_path):
    result = check(WRONG.replace("m = len(y)", 'm = len(y)  # "><script>alert(1)</script>'), draw=True)
    (tmp_path / "notebook.html").write_text(f"<!doctype html><h1>Notebook</h1>{result._repr_html_()}", encoding="utf-8")
    page.goto((tmp_path / "notebook.html").as_uri())
    inner = page.frames[1]
    assert "<script>alert(1)</script>" in inner.inner_text("body")
    page.wait_for_function(
        "() => { const frame = document.querySelector('iframe');"
        "return frame.style.height.endsWith('px') && "
        "frame.contentDocument.documentElement.scrollHeight <= frame.clientHeight }"
    )
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"
    inner.locator("a[href^='#']").first.click()
    assert "one step too few" in inner.inner_text("body")

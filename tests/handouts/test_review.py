"""`record` says how good the cases are."""

import shutil

from support import ROOT, command

import pyport

KMEANS = ROOT / "examples/kmeans"
PAGE = (ROOT / "docs/handouts.md").read_text(encoding="utf-8")


def test_a_first_set_of_cases_has_gaps(tmp_path):
    folder = shutil.copytree(KMEANS / "exercise", tmp_path / "kmeans")
    lines = (folder / "exercise.toml").read_text().splitlines(keepends=True)
    (folder / "exercise.toml").write_text("".join(line for line in lines if not line.startswith("hidden")))
    printed = command("record", folder).stdout
    assert "No case runs these lines:\n  recentre.m, line 10: centres(k, :) = mean(X, 1);\nOf " in printed
    for edit in ("for k = 1:3", "if distance <= best"):
        assert f"    + {edit}\n" in printed
    assert set(PAGE.split("```text\n")[1].split("```")[0].splitlines()) <= set(printed.splitlines())
    assert "sum(abs(" not in printed, "a varied case notices that"
    assert "if distance > best" not in printed
    assert "recentre's K is 3 in every case" in printed
    assert pyport.check(KMEANS / "three_centres.py", exercise=folder).passed


def test_the_hidden_cases_close_them():
    review = pyport.review(KMEANS / "exercise")
    assert (review.never_ran, review.gaps, review.notes) == ({}, [], [])
    assert review.tried > 100

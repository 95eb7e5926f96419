import stat
import zipfile

import pytest
from support import NUMPY, RIGHT, cost, descent, mistakes, write, zipped

import pyport


def link_in_zip():
    member = zipfile.ZipInfo("ex1.py")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({member: "../../right.py"})


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: zipped({"../ex1.py": RIGHT}), "leads outside"),
        (lambda: zipped({"ex1.py": RIGHT, "/etc/x": ""}), "leads outside"),
        (lambda: zipped({"..\\ex1.py": RIGHT}), "leads outside"),
        (link_in_zip, "a link that leads outside"),
        (lambda: zipped({"ex1.py": RIGHT, "zeros": bytes(101 * 10**6)}), "would unpack to more than"),
        (lambda: zipped({f"{k}.txt": "" for k in range(5001)}), "more than 5,000 files"),
        (lambda: zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"ex1.py": RIGHT})})})}), "nested"),
        (lambda: zipped({"ex1.py": RIGHT})[:-30], "broken archive"),
        (lambda: zipped({"ex1.py": "#" * 2_000_001}), "larger than the limit of 2 MB"),
    ],
)
def test_archives_that_are_refused(check, make, reason):
    result = check({"handin.zip": make()})
    assert (result.verdict, result.score, mistakes(result)) == ("unchecked", None, ["refused"])
    assert reason in result.findings[0].message


def test_links_may_stay_inside_but_not_leave(tmp_path):
    write(tmp_path, {"right.py": RIGHT, "inside/old/port.txt": RIGHT, "outside/notes.txt": ""})
    (tmp_path / "inside/ex1.py").symlink_to("old/port.txt")
    (tmp_path / "outside/ex1.py").symlink_to("../right.py")
    assert pyport.check(tmp_path / "inside").passed
    assert mistakes(pyport.check(tmp_path / "outside")) == ["refused"]
    assert mistakes(pyport.check(tmp_path / "outside/ex1.py")) == ["refused"]


def test_a_single_file_cannot_import_its_neighbours(tmp_path):
    write(tmp_path, {"theirs.py": NUMPY + cost(), "mine.py": f"{NUMPY}from theirs import computeCost\n{descent()}"})
    result = pyport.check(tmp_path / "mine.py")
    assert (result.verdict, set(mistakes(result))) == ("unchecked", {"missing-file"})
    assert pyport.check(tmp_path).passed


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"report.pdf": "%PDF"}, "no-code"),
        ({"ex1.py": ""}, "no-code"),
        ({"ex1.py": RIGHT + "x = 1\n" * 50_000}, "refused"),
        ({"ex1.m": "function f\n" * 2001}, "refused"),
        ({"ex1.py": '%magic\n"' + '\\"' * 500_000 + "\nfor a in b: " + "a." * 400_000}, "no-functions"),
        ({"ex1.ipynb": '{"cells": [{'}, "unreadable"),
        ({"ex1.ipynb": "[" * 100_000}, "unreadable"),
        ({"ex1.py": RIGHT.encode("utf-16")}, "unreadable"),
        ({"ex1.py": "x = " + "(" * 50_000}, "no-functions"),
        ({"ex1.py": "x = 1" + "+1" * 200_000}, "no-functions"),
    ],
)
def test_files_without_readable_code(check, files, code):
    result = check(files)
    assert (result.verdict, mistakes(result)) == ("unchecked", [code])

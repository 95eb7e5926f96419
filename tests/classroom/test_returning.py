"""feedback-upload.zip is named as Moodle and Canvas read it, and what Canvas returns is still valid."""

import ast
import io
import json
import zipfile

import pytest
from generated_class import notebook as with_output
from support import NUMPY, RIGHT, ROOT, WRONG, cost, descent, notebook, port, write, zipped

import pyport
from pyport.report.annotating import annotated

HOSTILE = 'coding: rot13 ``` """ é \\\rimport os\n%{\n{\n</script>\x0c\0'
RECORD = {
    "verdict": "wrong",
    "score": 1,
    "max_score": 2,
    "parts": {"cost": "pass"},
    "decision": {"score": None, "comment": HOSTILE},
    "findings": [{"code": "differs", "message": HOSTILE, "note": False, "file": HOSTILE, "cell": None, "line": 1}],
}


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def upload(tmp_path_factory, tmp_path):
    def run(files):
        grades = pyport.grade(write(tmp_path_factory.mktemp("in"), files), tmp_path / "out", jobs=1)
        return members((tmp_path / "out/feedback-upload.zip").read_bytes()), str(grades)

    return run


def test_moodle_gets_each_page_in_the_downloads_folder(upload):
    files, summary = upload(
        {
            "Example Á_71_assignsubmission_file/ex1.py": WRONG,
            "Example B_72_assignsubmission_file_/ex1.py": port(step="import absent; theta = absent.f()"),
            "Team_2_73_assignsubmission_onlinetext/onlinetext.html": "",  # Moodle would take the 2 for the id
            "Default group_assignsubmission_file/ex1.py": RIGHT,
        }
    )
    assert list(files) == [
        "Example B_72_assignsubmission_file_/feedback.html",
        "Example Á_71_assignsubmission_file/feedback.html",
        "Team 2_73_assignsubmission_file/feedback.html",
    ]
    waiting, wrong, _ = (page.decode() for page in files.values())
    assert ("Score: 0.4 of 1" in wrong, "It needs absent" in waiting) == (True, True)
    assert not [words for words in ("decisions.csv", "--python", "Example Á") if words in waiting]
    assert "no id of their own, or no page: Default group" in summary


def test_canvas_gets_the_students_own_file(upload, tmp_path):
    faulty = NUMPY + "from computeCost import computeCost\n" + descent(loop="range(1, num_iters)")
    files, summary = upload(
        {
            "a_1_10_gradientDescent.py": faulty,
            "a_1_11_computeCost.py": NUMPY + cost(),
            "b_LATE_2_20_ex1.ipynb": json.dumps(with_output([WRONG], 200_000)),
            "c_3_30_work.zip": zipped({"ex1.py": WRONG}),
            "d_4_40_ex1_linked.py": RIGHT,
            "e_5_50_report.pdf": "",
            "f_6_text.html": "",
        }
    )
    script, book, archive, _ = files.values()
    assert list(files) == [
        "a_1_10_gradientDescent.py",
        "b_LATE_2_20_ex1.ipynb",
        "c_3_30_work.zip",
        "d_4_40_ex1_my-linked.py",
    ]
    assert script.endswith(b"\n" + faulty.encode())
    assert b"#    > for i in range(1, num_iters):" in script
    letter, code = json.loads(book)["cells"]
    assert ("Score: 0.4 of 1" in letter["source"], code["source"], code["outputs"]) == (True, WRONG, [])
    assert b"Score: 0.4 of 1" in members(archive)["feedback.html"]
    assert "e (5), f (6). Send them their pages yourself" in summary

    again, _ = upload({"d.py": WRONG})
    assert [again[name] == files[name] for name in files] == [True, True, True, False]
    assert again["d_4_40_ex1_my-linked.py"].endswith(WRONG.encode())
    assert list(members((tmp_path / "out/feedback-upload-partial.zip").read_bytes())) == ["d_4_40_ex1_my-linked.py"]


@pytest.mark.parametrize(
    "own",
    [
        b'"""Mine."""\nfrom __future__ import annotations\nx = 1',
        b"#!/usr/bin/python\r\n# -*- coding: latin-1 -*-\r\nx = '\xe9'\r\n",
        b"\n# coding=gbk\nx = '\xd6\xd0'\n",
        "\ufeff#!/usr/bin/python\nx = 'é'\n".encode(),
        b"",
    ],
)
def test_a_script_means_the_same_with_its_comments(own):
    returned = annotated("ex1.py", own, RECORD)
    assert (ast.dump(ast.parse(returned)), b"Score: 1 of 2" in returned) == (ast.dump(ast.parse(own)), True)


def test_an_octave_file_still_runs(check):
    own = {file.name: file.read_bytes() for file in (ROOT / "examples/handins/in-octave").glob("*.m")}
    returned = check({name: annotated(name, code, RECORD) for name, code in own.items()})
    assert (returned.parts, returned.parts["cost"]) == (check(own).parts, "pass")


@pytest.mark.parametrize("own", [notebook(RIGHT), "{ broken"])
def test_a_notebook_gets_a_cell_in_which_nothing_is_markup(own):
    from markdown_it import MarkdownIt

    letter, *others = json.loads(annotated("ex1.ipynb", own.encode(), RECORD))["cells"]
    assert [token.type for token in MarkdownIt().parse(letter["source"])] == ["fence"]
    assert others == (json.loads(own)["cells"] if "cells" in own else [])

"""Pythons that are built for an old C library, as conda-forge's are, lack parts of `os`."""

import subprocess
import sys

import pytest
from support import port, write


def without(missing, *arguments):
    code = f"import os, sys; {missing}; from pyport.cli import main; sys.exit(main())"
    return subprocess.run([sys.executable, "-Pc", code, *arguments], capture_output=True, text=True, timeout=100)


def test_handins_are_confined_all_the_same(tmp_path):
    peek = f"try: open({str(tmp_path / 'key')!r}); alpha *= 2\nexcept OSError: pass"
    handin = write(tmp_path, {"key": "secret", "ex1.py": port(before=peek)}) / "ex1.py"
    missing = "[vars(os).pop(name, 0) for name in ('memfd_create', 'O_PATH', 'pidfd_open', 'O_TMPFILE')]"
    assert [without(missing, "check", handin, *trust).returncode for trust in ([], ["--trust"])] == [0, 1]


@pytest.mark.parametrize(
    ("missing", "status"),
    [
        ("pass", 0),
        ("sys.modules['py_landlock'] = None", 3),
        ("sys.modules['pyseccomp'] = None", 3),
        ("sys.executable = '/bin/false'", 2),
    ],
)
def test_the_status_says_whether_the_system_can_confine(missing, status, no_wasm):
    done = without(missing, "confinement")
    assert (done.returncode, len((done.stdout + done.stderr).splitlines())) == (status, 1)

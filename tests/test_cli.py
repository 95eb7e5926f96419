import json
import subprocess
import sys

import pytest
from support import RIGHT, ROOT, WRONG, command, port, write


@pytest.mark.usefixtures("no_octave")
@pytest.mark.parametrize(
    ("source", "options", "status"),
    [
        (RIGHT, ["--strict"], 0),
        (port(returns="J_history, theta"), [], 0),
        (port(returns="J_history, theta"), ["--strict"], 1),
        (port(returns="theta"), [], 1),
        (WRONG, [], 1),
        ("x = 1", [], 2),
    ],
)
def test_exit_status(tmp_path, source, options, status):
    assert command("check", write(tmp_path, {"ex1.py": source}) / "ex1.py", *options).returncode == status


def test_json():
    result = json.loads(command("check", ROOT / "examples/handins/two_decimals.py", "--json").stdout)
    expected = {"format": 1, "submission": "two_decimals.py", "verdict": "wrong", "score": 0.4}
    assert expected.items() <= result.items()
    assert result["parts"] == {"cost": "pass", "theta": "fail", "history": "fail"}
    place = {"code": "sequential-update", "file": "two_decimals.py", "cell": None, "line": 14}
    assert {key: result["findings"][0][key] for key in place} == place


def test_a_handin_cannot_drive_the_terminal(tmp_path):
    write(tmp_path, {"a\x1b[2J\nFAITHFUL.py": port(before=r"raise ValueError('\x1b]0;x\x07\nex1.py: FAITHFUL')")})
    printed = command("check", tmp_path).stdout
    assert "\x1b" not in printed
    assert not any(line.startswith(("FAITHFUL", "ex1.py")) for line in printed.splitlines())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check absent.py", "no file or folder"),
        ("check ex1.py --python absent", "no such program"),
        ("check ex1.py --python /bin/true", "not a Python"),
        ("check ex1.py --points style=1", "no part 'style'"),
        ("check ex1.py --timeout nan", "time limit"),
        ("check ex1.py --html ex1.py", "does not end in .html"),
        ("check ex1.py --exercise .", "no exercise.toml"),
        ("grade ex1.py --out out", "neither a folder nor a whole zip"),
        ("grade . --out .", "must not be"),
        ("grade . --out ex1.py", "Not a directory"),
        ("compare ex1.py ex1.py --call f(1)", "must be an .m file"),
        ("fit absent.csv", "No such file"),
        ("fit .", "Is a directory"),
        ("fit t.csv --predict 1,2", "needs 1 finite number"),
        ("fit t.csv --target z", "not one column"),
        ("fit t.csv --plot figure.xyz", "not supported"),
    ],
)
def test_a_wrong_call_gets_a_message(tmp_path, arguments, message):
    done = command(*arguments.split(), cwd=write(tmp_path, {"ex1.py": RIGHT, "a.py": RIGHT, "t.csv": "1,2\n2,4\n"}))
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from pyport import gradientDescent", {"oct2py", "pandas", "matplotlib"}),
        (
            "from pyport.cli.arguments import parser; parser().format_help()",
            {"oct2py", "pandas", "matplotlib", "numpy"},
        ),
        ("import pyport.pytest_plugin", {"oct2py", "numpy"}),
    ],
)
def test_nothing_heavy_is_loaded(code, absent):
    loaded = subprocess.check_output([sys.executable, "-Pc", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert "pyport" in loaded.split()
    assert not absent & set(loaded.split())

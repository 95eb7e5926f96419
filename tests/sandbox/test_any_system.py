"""The commands as a laptop runs them. These need no Octave and no Linux, and also run on Windows and macOS."""

import json
import sys
from functools import partial

import pytest
import support
from support import RIGHT, ROOT, WRONG, cost, port, write

pytestmark = pytest.mark.wasm

command = partial(support.command, timeout=600)  # Wine on a busy machine is very slow
WASM = ["--sandbox", "wasm"] if sys.platform == "linux" else []  # elsewhere it is chosen unasked


def test_parity_and_confinement():
    assert command("parity").returncode == 0
    assert "The sandbox is wasm" in command("confinement", *WASM).stdout


def test_a_handin_is_confined_unless_it_is_trusted(tmp_path):
    peek = f"try: open({str(tmp_path / 'key')!r}); alpha *= 2\nexcept OSError: pass"
    handin = write(tmp_path, {"key": "secret", "my ex1.py": port(before=peek)}) / "my ex1.py"
    assert [command("check", handin, *options).returncode for options in (WASM, ["--trust"])] == [0, 1]


@pytest.mark.parametrize("options", [WASM, ["--trust"]], ids=["wasm", "trust"])
def test_a_class(tmp_path, options):
    handins = {
        "right.py": RIGHT,
        "wrong é.py": WRONG,
        "notebook.ipynb": (ROOT / "examples/handins/own_style.ipynb").read_bytes(),
    }
    done = command("grade", write(tmp_path / "class", handins), "--out", tmp_path / "out", *options)
    assert done.returncode == 0, done.stderr
    results = {each["student"]: each for each in json.loads((tmp_path / "out/results.json").read_bytes())["results"]}
    assert (results["right"]["verdict"], results["wrong é"]["verdict"]) == ("faithful", "wrong")
    assert results["notebook"]["parts"]["cost"] == "pass"


@pytest.mark.parametrize("options", [WASM, ["--trust"]], ids=["wasm", "trust"])
def test_time_is_capped_from_outside_too(tmp_path, options):
    """No Python runs in this loop, so no alarm can ring inside it."""
    handin = write(tmp_path, {"ex1.py": cost("return sum(__import__('itertools').repeat(0))")}) / "ex1.py"
    result = json.loads(command("check", handin, "--json", "--timeout", 0.2, *options).stdout)
    assert result["findings"][0]["code"] == "timeout"


def test_memory_is_capped_from_outside_too(tmp_path):
    hoard = "import pyodide.ffi as ffi; kept = [ffi.to_js(bytes(2**25)).fill(1) for _ in range(100)]"
    handin = write(tmp_path, {"ex1.py": port(before=hoard)}) / "ex1.py"
    result = json.loads(command("check", handin, "--json", "--memory", 128, *WASM).stdout)
    assert result["findings"][0]["code"] == "memory"

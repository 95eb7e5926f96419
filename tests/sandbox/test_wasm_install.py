"""install-wasm is whole or not at all. Pyodide's distribution is played by a folder of small stand-in wheels."""

import hashlib
import json
import shutil

import pytest
from support import port, write, zipped

import pyport
from pyport.sandbox.wasm import downloads, install, location

pytestmark = pytest.mark.wasm


@pytest.fixture
def home(monkeypatch, tmp_path):
    monkeypatch.setenv("PYPORT_HOME", str(tmp_path / "a home, with a comma"))
    return tmp_path / "a home, with a comma"


def wheel(name, files):
    about = {"METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n", "WHEEL": "Wheel-Version: 1.0\n"}
    return zipped(files | {f"{name}-1.dist-info/{file}": text for file, text in about.items()})


@pytest.fixture
def distribution(tmp_path):
    """A folder with the wheels, and a lock file that lists them."""
    scipy = {f"scipy/{name}.py": "" for name in ("__init__", "io", "linalg", "optimize", "special")}
    contents = {"pandas": {"pandas.py": "import six"}, "scipy": scipy, "six": {"six.py": "ONE = 1"}}
    listed = {}
    for name, files in contents.items():
        file, content = f"{name}-1-py3-none-any.whl", wheel(name, files)
        depends = ["numpy", "six"] if name == "pandas" else []
        listed[name] = {"file_name": file, "sha256": hashlib.sha256(content).hexdigest(), "depends": depends}
        write(tmp_path / "distribution", {file: content})
    return write(tmp_path / "distribution", {"pyodide-lock.json": json.dumps({"packages": listed})})


def test_packages_of_the_distribution_reach_handins(home, distribution, monkeypatch, check):
    fetch = downloads.from_distribution
    monkeypatch.setattr(downloads, "from_distribution", lambda work, _, *rest: fetch(work, distribution, *rest))
    write(home, {"wasm-unfinished-earlier/new/snapshot.bin": "half"})
    folder = pyport.install_wasm(packages_from=distribution.as_uri())
    assert install.has_extras(folder)
    assert [entry for entry in home.iterdir() if entry.is_dir()] == [folder]
    assert check(port(before="import six; alpha *= six.ONE"), sandbox="wasm").verdict == "faithful"


def test_a_distribution_that_is_wrong_or_absent_is_left_out(distribution, tmp_path, capsys):
    write(distribution, {"six-1-py3-none-any.whl": wheel("six", {"six.py": "ONE = 2"})})
    assert install._extras(tmp_path, distribution, distribution.as_uri()) == []
    assert install._extras(tmp_path, distribution, (tmp_path / "nowhere").as_uri()) == []
    said = capsys.readouterr().err
    assert "not the one that pyport has pinned" in said
    assert said.count("Going on without pandas and SciPy") == 2


def test_a_failed_install_leaves_nothing(home, monkeypatch, check):
    monkeypatch.setattr(location, "NUMPY_DIGEST", "0" * 64)
    with pytest.raises(pyport.PyportError, match=r"numpy-.* is not the one that pyport has pinned"):
        pyport.install_wasm(numpy_only=True)
    assert not [entry for entry in home.iterdir() if entry.is_dir()]
    with pytest.raises(pyport.PyportError, match="run `pyport install-wasm`"):
        check(port(), sandbox="wasm")


def test_a_damaged_install_is_an_error_and_no_grade(request, check):
    whole = location.installed()
    assert downloads.own_distribution(whole).endswith(f"/v{location.PYODIDE}/full")
    shutil.copytree(whole, request.getfixturevalue("home") / whole.name, ignore=shutil.ignore_patterns("snapshot.bin"))
    with pytest.raises(pyport.PyportError, match=r"did not start\. Run `pyport install-wasm`"):
        check(port(), sandbox="wasm")

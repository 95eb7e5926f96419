import os

import numpy as np
import pytest
from hypothesis import settings
from support import ROOT, write

import pyport
from pyport.bridge.locate import require_octave

pytest_plugins = ["pytester"]
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# The tests start hundreds of Pythons. None should compile pyport afresh, or start BLAS threads that only spin.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("MPLBACKEND", "Agg")


@pytest.fixture
def no_octave(monkeypatch, tmp_path):
    monkeypatch.delenv("OCTAVE_EXECUTABLE", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.setenv("PYPORT_HOME", str(tmp_path / "pyport-home"))


@pytest.fixture
def no_wasm(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("OCTAVE_EXECUTABLE", str(require_octave().executable))
    monkeypatch.setenv("PYPORT_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def unlocated(monkeypatch):
    """For a test of verdicts alone. The search for the faulty line changes none, and takes much of the time."""
    monkeypatch.setattr("pyport.judging._located", lambda result, *_, **__: (result, {}))
    monkeypatch.setattr("pyport.scripts.narrowing.narrowed", lambda told, *_: told)


@pytest.fixture
def untimed(monkeypatch):
    """For a long search for an edit. Its count alone ends it, so that the test does not time the machine."""
    monkeypatch.setattr("pyport.locating.search.Search.has_time_for_a_run", True)


@pytest.fixture
def unvaried(monkeypatch):
    """For a test in which the given calls decide, so that Octave need not start again for others."""
    monkeypatch.setattr("pyport.examining.inquiry.Inquiry._variations", lambda _: ())


@pytest.fixture
def cities():
    """X and y of ex1data1."""
    data = np.loadtxt(ROOT / "data/ex1data1.txt", delimiter=",")
    return np.column_stack([np.ones(97), data[:, 0]]), data[:, [1]]


@pytest.fixture
def check(tmp_path_factory):
    """Check one file's text, or a folder given as {name: text}."""

    def run(files, **options):
        folder = tmp_path_factory.mktemp("handin")
        write(folder, files if isinstance(files, dict) else {"ex1.py": files})
        result = pyport.check(folder if isinstance(files, dict) else folder / "ex1.py", **options)
        assert "internal-error" not in [finding.code for finding in result.findings], result.findings
        return result

    return run

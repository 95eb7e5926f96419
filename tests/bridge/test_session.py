import os
import shlex
import shutil

import numpy as np
import pytest
from support import write

import pyport
from pyport.bridge import install, locate
from pyport.bridge.locate import require_octave


def test_values_cross_unchanged(octave):
    special = np.array([[np.nan, np.inf, -0.0, 0.1]])
    assert octave.call("deal", special).tobytes() == special.tobytes()
    assert octave.call("rdivide", np.int64(1), 3).item() == 1 / 3
    assert octave.call("size", np.zeros(3)).tolist() == [[3, 1]]
    assert octave.call("gt", 2, 1).dtype == bool
    assert octave.call("zeros", 0, 3).shape == (0, 3)
    assert octave.call("deal", {"name": "Ж é", "items": ("a", "b")}) == {"name": "Ж é", "items": ["a", "b"]}


def test_a_learners_files_cannot_break_the_bridge(octave, tmp_path):
    files = {
        "computeCost.m": "function J = computeCost(x)\nJ = sum(x)\nplot(x); pause;\nend\n",
        "sum.m": "function s = sum(x)\ns = 42;\nend\n",
        "load.m": "function load(x)\nerror('no');\nend\n",
        "unset.m": "function J = unset(x)\nend\n",
    }
    write(tmp_path, files)
    assert octave.load(tmp_path / "computeCost.m")([1, 2]).item() == 42
    assert octave.call("computeCost", 1, 3, 1).item() == 2
    with pytest.raises(pyport.PyportError, match="never set its output J"):
        octave.load(tmp_path / "unset.m")(1)
    with pytest.raises(pyport.PyportError, match=r"not an \.m file that exists"):
        octave.load(tmp_path / "elsewhere/computeCost.m")


def test_a_printing_loop_ends_and_the_users_folder_is_left_alone(octave, tmp_path, monkeypatch):
    write(tmp_path, {"octave-workspace": "mine", ".octaverc": "fclose(fopen('ran', 'w'));"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("OCTAVE_EXECUTABLE", str(octave.installation.executable))
    with pyport.Octave(timeout=1) as session:
        with pytest.raises(pyport.PyportError, match="did not answer within 1 s"):
            session.eval("while true, disp(1); end")
        session.timeout = 30
        assert session.call("plus", 1, 2).item() == 3
    assert {"octave-workspace", ".octaverc"} <= set(os.listdir(tmp_path))
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.usefixtures("no_octave")
def test_the_order_in_which_octave_is_found(tmp_path, monkeypatch):
    programs = [locate.private_prefix() / "bin/octave-cli", tmp_path / "nothing/octave", tmp_path / "a b/chosen"]
    for program in programs:
        program.parent.mkdir(parents=True)
    programs[0].touch(0o755)
    with pytest.raises(pyport.PyportError, match="pyport install-octave"):  # an interrupted install
        pyport.Octave()
    (locate.private_prefix() / locate.INSTALLED_MARK).touch()
    assert locate.find_octave().executable == programs[0]
    programs[1].touch(0o755)
    assert locate.find_octave().executable == programs[1]
    monkeypatch.setenv("OCTAVE_EXECUTABLE", str(programs[2]))
    with pytest.raises(pyport.PyportError, match="no program"):
        locate.find_octave()
    programs[2].touch(0o755)
    assert locate.find_octave().executable == programs[2]


@pytest.mark.usefixtures("no_octave")
def test_an_install_that_breaks_off_is_not_used(monkeypatch):
    async def break_off(prefix):
        write(prefix, {"bin/octave-cli": ""})
        raise ConnectionError("the line dropped")

    monkeypatch.setattr(install, "_download", break_off)
    with pytest.raises(pyport.PyportError, match="the line dropped"):
        pyport.install_octave()
    assert locate.find_octave() is None


def test_where_conda_forge_has_no_build(monkeypatch):
    monkeypatch.setattr(install, "BUILT_FOR", set())
    monkeypatch.setattr(locate.sys, "platform", "darwin")
    with pytest.raises(pyport.PyportError, match="brew install octave"):
        pyport.install_octave()


def test_octave_in_a_folder_with_a_space(tmp_path, monkeypatch):
    """On Windows, oct2py splits the command in a way that keeps quotes, so there must be none."""
    program = tmp_path / "Program Files/GNU Octave/octave-cli"
    program.parent.mkdir(parents=True)
    program.symlink_to(require_octave().executable)
    monkeypatch.setenv("OCTAVE_EXECUTABLE", str(program))
    with pyport.Octave() as octave:
        command, path = octave.eval("printf('%s\\n', getenv('OCTAVE_EXECUTABLE'), getenv('PATH'))").splitlines()
    assert shutil.which(shlex.split(command, posix=False)[0], path=path) == str(program)

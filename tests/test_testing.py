import numpy as np
import pytest
from support import ROOT

from pyport.testing import assert_parity

A = np.array([[1.5, 2, 7], [4, 5.5, 3]])


def test_the_failure_carries_the_diagnosis(octave):
    assert_parity(A.std(axis=0, ddof=1), octave.call("std", A))
    with pytest.raises(AssertionError, match=r"(?s)the result\(1\) is 1\.25 where Octave has 1\.7677.*population-std"):
        assert_parity(A.std(axis=0), octave.call("std", A))
    with pytest.raises(AssertionError, match=r"wrong-axis.*along another axis"):
        assert_parity(lambda x: x.sum(axis=1), lambda x: octave.call("sum", x), A)


@pytest.mark.parametrize(("ours", "theirs"), [(1.0, np.ones((2, 2))), (np.nan, 1.0), (1e308, np.inf), (None, 0.0)])
def test_what_must_not_match(ours, theirs):
    with pytest.raises(AssertionError):
        assert_parity(ours, theirs)


SUITE = f"""
import numpy as np
from pyport.testing import assert_parity

def test_sigmoid(octave):
    original = octave.load({str(ROOT / "examples/logistic/exercise/sigmoid.m")!r})
    assert_parity(lambda z: 1 / (1 + np.exp(-z)), original, np.array([-1, 0, 1]))
"""


def test_another_suite_gets_the_fixture(octave, pytester, monkeypatch):
    monkeypatch.setenv("OCTAVE_EXECUTABLE", str(octave.installation.executable))
    pytester.makepyfile(SUITE)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.usefixtures("no_octave")
def test_without_octave_it_fails_and_never_skips(pytester):
    pytester.makepyfile(SUITE)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*Octave was not found*install-octave*"])

import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import ROOT, command

import pyport
from pyport.lesson.condensing import condense
from pyport.lesson.fitting import descend

CITIES = ROOT / "data/ex1data1.txt"


@pytest.fixture
def fit(tmp_path):
    def run(content, **options):
        (tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return pyport.fit(tmp_path / "table.csv", **options)

    return run


@pytest.mark.parametrize(
    "text",
    [
        "1.5,4\n2,5\n3.5,8\n",
        "\ufeffx,y\r\n1.5,4\r\n\r\n2,5\r\n,\r\n3.5,8",
        "1.5,4\r2,5\r3.5,8\r",
        "x;y\n1,5;4\n2;5\n3,5;8\n",
        "1,5\t4\n2\t5\n3,5\t8\n",
        "  1.5   4\n  2  5 \n 3.5 8\n",
        "1,5 4\n2 5\n3,5 8\n",
        "Results for 2026\n\nsize in m,price\n1.5, 4\n2, 5\n3.5, 8\n",
        "Results,\nx,y\n1.5,4\n2,5\n3.5,8\n",
        '"x","y"\n"1,5","4"\n"2","5"\n"3,5","8"\n',
        "x,y,\n1.5,4,\n2,5,\n3.5,8,\n",
        ",x,y\n0,1.5,4\n1,2,5\n2,3.5,8\n",
        "# made by hand\n15e-1,+4\n2,5\n3.5,8\n",
        "gr\xf6\xdfe;y\n1,5;4\n2;5\n3,5;8\n".encode("cp1252"),
    ],
)
def test_tables_as_people_save_them(fit, text):
    result = fit(text)
    assert result.rows == 3
    assert_allclose(result.theta.ravel(), [1, 2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n2,x\n3,4\n", "line 2, column 2: 'x' is not a number"),
        ("1,2x\n2,3\n3,4\n", "line 1 is neither a header nor a whole row"),
        ("x,y\n1,\n2,3\n3,4\n", "line 2 is neither a header nor a whole row"),
        ("x,y\nNA,NA\n2,3\n3,4\n", "line 2 is neither"),
        ("1,2,3\n2,3\n3,4,5\n", "line 2 has values in columns 1, 2, but line 1"),
        ("a,b,c\n1,,3\n2,3,4\n", "line 2 has no value under 'b'"),
        ('x,y\n1,2\n"1,530.25",3\n', "line 3, column 1: .* without thousands separators"),
        ("1,2\n2,1e200\n", "line 2 has a number above"),
        ("1,2\n2,nan\n", "line 2, column 2"),
        ("1,2\n2,3\nTotal,5\n", "line 3, column 1"),
        ("x;y\n1,234;4\n2,500;5\n", "line 2: '1,234' may hold a decimal mark or a thousands separator"),
        ("1,5;4\n1.200;5\n", "line 2: '1.200' does not use the decimal mark"),
        ("x,y\n1,5,4,2\n2,5,5,1\n", "line 2 has 4 values, but the line above it names 2"),
        ("x\ty\n950\t4\n1.200\t5\n", "line 3: '1.200' may hold a decimal mark or a thousands separator"),
        ("1 200\t1 750\n2 400\t3 100\n", "'2 400' is not a number"),
        ("name,x,y\nA,NA,1\nB,2,3\nC,3,5\n", "line 2 is neither .* 'NA' is not a number"),
        ("950 4\n1.200 5\n", "line 2: '1.200' may hold"),
        ("name,x\nA,1\nB,2\n", "on line 2, 'A' is not a number"),
        ("x,y,price\n1,2,5 EUR\n2,3,6 EUR\n", "on line 2, '5 EUR' is not a number"),
        ("name,x,y\nA,1,2\nB,2,3\nTotal,3,5\n", "line 4 is labelled 'Total'"),
        ("name,x,y\nA,1,2\nB,2,3\nLee, C,3,5\n", "line 4, column 2: 'C' is not a number"),
        ("name,x,y\nA,1,2\nB,2,3\n3,5\n", "line 4 has values in columns 2, but"),
        ("name,x,y\nA,1,\nB,2,3\nC,3,5\n", "line 2 is neither"),
        ("shop,2025,2026\nA,1,2\nB,2,3\n", "line 1 may be a row of numbers or a header of years"),
        ("1\n2\n", "only one column"),
        ("y\n1,5\n2,5\n", "line 1 names one column"),
        ("", "empty"),
        ("1,2\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_damage_is_named_and_no_row_is_dropped(fit, text, message):
    with pytest.raises(pyport.PyportError, match=message):
        fit(text)


def test_a_skipped_title_is_reported_and_doubt_can_be_settled(fit):
    result = fit("My table\nx;y\n1,500;4\n2,500;6\n", decimal=",")
    assert result.notes == ["line 1 was taken as a title: 'My table'"]
    assert_allclose(result.theta.ravel(), [1, 2])


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ('name,x,y\nAnn Lee,1.5,4\n"Ng, Bo",2,5\n,3.5,8\n', ["name"]),
        (
            "day;x;town;y\n01.02.2026;1,5;St. Ives;4\n02.02.2026;2;Ulm, Donau;5\n03.02.2026;3,5;Bern;8\n",
            ["day", "town"],
        ),
        ("1.5\t4\t2026-01-01T10:00:00Z\n2\t5\t2026-01-02T10:00:00Z\n3.5\t8\t2026-01-03T10:00:00Z\n", ["column 3"]),
        ("at,x,y\n12 Elm Road,1.5,4\n3 Mar 2026,2,5\n3/4/26,3.5,8\n", ["at"]),
    ],
)
def test_names_and_dates_are_left_out_with_a_word(fit, text, left_out):
    result = fit(text)
    assert result.notes == [f"{name!r} holds names or dates, so it was left out" for name in left_out]
    assert_allclose(result.theta.ravel(), [1, 2])


def test_a_targets_number_counts_the_columns_that_are_left_out(fit):
    text = "name,y,x\nA,3,1\nB,5,2\n"
    assert fit(text, target=2).predict([10]) == pytest.approx(21)
    with pytest.raises(pyport.PyportError, match="'name' holds names or dates"):
        fit(text, target=1)


def test_memory_stays_within_a_few_copies_of_the_file(fit):
    content = b"0,1\n1,3\n4,9\n" * 100_000  # as doubles, it would be four times as large
    tracemalloc.start()
    try:
        result = fit(content)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.rows == 300_000
    assert_allclose(result.theta.ravel(), [1, 2])
    assert peak < 5 * len(content)


def test_a_table_that_is_read_in_several_blocks(fit):
    content = ",x,y\n" + "".join(f"{k},{k / 4},{1 + k / 2}\n" for k in range(60_000))
    result = fit(content)
    assert_allclose(result.theta.ravel(), [1, 2])
    assert result.sample[:, 0].tolist() == [k / 4 for k in range(0, 60_000, 2)]
    with pytest.raises(pyport.PyportError, match="line 60002, column 3: 'x'"):
        fit(content + "60000,1,x\n")


@given(st.integers(8, 5000), st.integers(1, 5), st.integers(0, 2**32))
def test_the_optimum_is_octaves(octave, m, n, seed):
    table = np.random.default_rng(seed).normal(3, 2, size=(m, n + 1))
    X, y = np.column_stack([np.ones(m), table[:, :-1]]), table[:, -1]
    theta, cost, is_unique = condense(np.array_split(table, 7)).least_squares()
    assert is_unique
    assert_allclose(theta, octave.call("mldivide", X, y), rtol=0, atol=1e-12 * abs(theta).max())
    assert cost == pytest.approx(octave.call("computeCost", X, y, theta).item(), rel=1e-12)


@pytest.mark.parametrize("target", ["Y", "y", "1", 1])
def test_target(fit, target):
    assert fit("y,x\n3,1\n5,2\n", target=target).predict([10]) == pytest.approx(21)


def test_timestamps_and_dependent_columns(fit):
    assert fit("1700000001,3\n1700000002,5\n1700000003,7\n").theta[1, 0] == pytest.approx(2, rel=1e-12)
    result = fit("1,2,3\n2,4,5\n3,6,7\n")
    assert result.predict([4, 8]) == pytest.approx(9)
    assert "depend on one another" in result.notes[0]


def test_command(tmp_path):
    best = json.loads(command("fit", ROOT / "data/ex1data2.txt", "--json", "--predict", "1650,3").stdout)
    assert_allclose(best["theta"], [89597.909543, 139.210674, -8738.019112], atol=1e-6, rtol=0)
    assert round(best["predictions"][0], 2) == 293081.46
    done = command("fit", CITIES, "--iters", 1500, "--plot", tmp_path / "fit.png")
    assert "-3.63029144" in done.stdout
    assert "ended 0.267 away" in done.stdout
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")
    assert "Prediction for -1, 2:" in command("fit", ROOT / "data/ex1data2.txt", "--predict", "-1,2").stdout
    diverging = command("fit", CITIES, "--alpha", 0.03)
    assert (diverging.returncode, diverging.stdout) == (2, "")
    assert "0.024324" in diverging.stderr


@given(st.integers(1, 5000), st.integers(2, 6), st.integers(0, 2**32))
def test_the_condensed_descent_is_octaves(octave, m, n, seed):
    random = np.random.default_rng(seed)
    X, y = np.column_stack([np.ones(m), random.normal(size=(m, n - 1))]), random.normal(size=(m, 1))
    theta, descent = descend(condense([np.hstack([X[:, 1:], y])]), 0.01, 30)
    expected = octave.call("gradientDescent", X, y, np.zeros(n), 0.01, 30)
    assert_allclose(theta, expected[0], rtol=0, atol=1e-12 * abs(expected[0]).max())
    assert_allclose(descent.J_history, expected[1], rtol=1e-12)

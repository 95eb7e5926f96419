import json

import pytest
from support import command, mistakes, write

import pyport

A = "[1.5 2.25 7; 4 5.5 3]"


@pytest.fixture
def compare(tmp_path):
    def run(octave, python, *calls, parameters="x", outputs="r", **options):
        header = f"function [{outputs}] = f({parameters})"
        write(tmp_path, {"f.m": f"{header}\n{octave};\nend\n"})
        write(tmp_path, {"f.py": f"import numpy as np\ndef f({parameters}):\n    {python}\n"})
        return pyport.compare(tmp_path / "f.m", tmp_path / "f.py", [f"f({call})" for call in calls], **options)

    return run


@pytest.mark.parametrize(
    ("octave", "python", "calls"),
    [
        ("r = 1 ./ (1 + exp(-x))", "return 1 / (1 + np.exp(-x))", ["0", "[-1 0 1]", A, "[]", "zeros(0, 3)", "NaN"]),
        ("r = x * 2", "return x * 2", ["reshape(1:24, 2, 3, 4)", "[1+2i 3]", "Inf", "int8([1 2])", "single(0.1)"]),
        ("r = x > 2", "return x > 2", [A, "1"]),
        ("r = ~x", "return np.logical_not(x)", ["[true false]", "true"]),
        ("r = [x '!']", "return x + '!'", ["'héllo'", "''"]),
        ("r = eye(x)", "return np.eye(x)", ["3"]),
        ("r = 2 ^ -x", "return np.power(2, -x)", ["3", "0.5"]),
        (
            "r.a = x.a + 1; r.b = {x.b, [1 2]}",
            "return {'a': x['a'] + 1, 'b': [x['b'], [1, 2]]}",
            ["struct('a', 1, 'b', 'x')"],
        ),
        ("r = x'", "return [list(row) for row in zip(*x)]", ["{1, 'a'; [1 2], {}}"]),
        ("r = x(2).k", "return x[1]['k']", ["struct('k', {1, 2})"]),
        ("r = {1, 2}", "return [1, 2]", ["0"]),
    ],
)
def test_every_kind_of_value(compare, octave, python, calls):
    result = compare(octave, python, *calls)
    assert result.passed, result.findings


@pytest.mark.parametrize(
    ("octave", "python", "call", "code"),
    [
        ("r = x", "return x.T", A, "transposed"),
        ("r = reshape(x, 2, 3)", "return x.reshape(2, 3)", "1:6", "memory-order"),
        ("r = x(:)", "return x.ravel()", A, "memory-order"),
        ("r = reshape(x, 3, 2)", "return x.reshape(3, 2)", A, "memory-order"),
        ("r = x(2:end-1)", "return x.ravel()[2:]", "[3 1 4 1.5 9 2]", "shifted"),
        ("r = x / 2", "return x * 3", A, "constant-factor"),
        ("r = 1 - x", "return x - 1", A, "sign"),
        ("r = std(x)", "return np.std(x)", "[1 2 4 8]", "population-std"),
        ("r = var(x')", "return np.var(x, axis=1)", A, "population-std"),
        ("r = x; r(1) = 0", "return x", "[1; 2; 4]", "first-element"),
        ("r = x / 2", "return x // 2", "[3 5 8]", "truncated"),
        ("r = x / 3", "return (x / 3).astype(np.float32)", A, "single-precision"),
        ("r = sum(x)", "return x.sum(axis=1)", A, "wrong-axis"),
        ("r = sum(x)", "return x.sum(axis=1)", "magic(3) + [1 0 0]", "wrong-axis"),
        ("r = mean(x)", "return x.mean()", A, "wrong-axis"),
        ("r = x - mean(x)", "return x - x.mean()", A, "wrong-axis"),
        ("r.w = x", "return {'w': x.T}", A, "transposed"),
        ("r = [x(:); 2 * x(:) + 0.1]", "return np.r_[x.ravel(), 2 * x.ravel() + 0.1]", A, "memory-order"),
        ("r = reshape(x, 2, 3) * [1; 3; 9]", "return x.reshape(2, 3) @ [1, 3, 9]", "(1:6) / 7", "memory-order"),
        ("r = sum(x, 3)", "return x.sum(axis=0)", "rand(2, 3, 4)", "wrong-axis"),
        ("r = 1 + sum(x < 4)", "return (x < 4).sum()", "[3 9 4]", "index-base"),
        ("r = 2 * x", "return 2 * x + 1", "[1 2 4]", "differs"),
        ("r = zeros(0, 3)", "return np.zeros((5, 0))", "1", "differs"),
        ("r = x * x", "return x * x", "[1 2; 3 5]", "product"),
        ("r = x", "return x.T + 1", A, "formula"),
        ("r = x + 1", "return x + 1.3", "2.1", "constant"),
        ("r = ones(2)", "return 1.0", "1", "wrong-axis"),
        ("r = 'a'", "return 'b'", "1", "differs"),
    ],
)
def test_diagnoses(compare, unvaried, octave, python, call, code):
    result = compare(octave, python, call)
    assert (result.verdict, mistakes(result)) == ("wrong", [code])


def test_a_diagnosis_must_explain_every_call(compare):
    assert mistakes(compare("r = x", "return x * (2 if x.size == 2 else 3)", "[1 2]", "[1 2 3]")) == ["differs"]


def test_the_literal_translation_of_std(compare):
    assert mistakes(compare("r = std(x)", "return np.std(x)", "rand(5, 3)")) == ["wrong-axis", "population-std"]


def test_two_layers_of_weights_unrolled_by_rows(compare):
    octave = (
        "A = reshape(p(1:h*3), h, 3); B = reshape(p(h*3+1:end), 2, h+1);J = sum(B * [1; A * x]); g = [A(:); B(:)] .^ 2"
    )
    python = (
        "A = p[:h*3].reshape(h, 3); B = p[h*3:].reshape(2, h+1); "
        "return (B @ np.vstack([[1], A @ x])).sum(), np.r_[A.T.ravel(), B.T.ravel()] ** 2"
    )
    result = compare(octave, python, "rand(22, 1), 4, rand(3, 1)", parameters="p, h, x", outputs="J, g")
    assert mistakes(result) == ["memory-order"]


def test_integers_have_the_tolerance_too(compare):
    assert compare("r = x", "return x + 1", "int32([100 200])", atol=2).passed


def test_several_outputs(compare):
    both = "a = min(x); b = max(x)"
    assert compare(both, "return x.min(), x.max()", "[1 5]", outputs="a, b").verdict == "faithful"
    assert mistakes(compare(both, "return x.max(), x.min()", "[1 5]", outputs="a, b")) == ["output-order"]
    result = compare(both, "return x.min()", "[1 5]", outputs="a, b")
    assert (result.verdict, mistakes(result)) == ("partial", ["output-missing"])


def test_a_count_is_an_int_while_its_neighbour_stays_a_float(compare):
    python = "return np.power(x, -1) * np.ones((n, 1))"
    assert compare("r = ones(n, 1) / x", python, "2, 3", parameters="x, n").verdict == "faithful"


def test_two_data_files_of_one_name(compare, tmp_path):
    write(tmp_path, {"a/d.txt": "1", "b/d.txt": "5"})
    setup = f"a = load('{tmp_path}/a/d.txt'); b = load('b/d.txt');"
    assert "where Octave has 4.0" in compare("r = x", "return x + 0.3", "b - a", setup=setup).findings[0].message


def test_tolerance(compare):
    arguments = ("r = x", "return x + 1e-5", "[1 2]")
    assert [compare(*arguments, **given).passed for given in ({}, {"rtol": 1e-4}, {"atol": 1e-4})] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("octave", "call", "message"),
    [
        ("r = @sin", "1", "class function_handle"),
        ("r = 1", "sparse(1)", "a sparse matrix"),
        ("r = containers.Map()", "1", "containers.Map"),
        ("r = x", "nowhere", "Octave failed in the arguments of f"),
        ("error('mine')", "1", "mine"),
        ("x = 1", "1", "never sets its output r"),
        ("exit", "1", "did not finish"),
    ],
)
def test_refusals(compare, octave, call, message):
    with pytest.raises(pyport.PyportError, match=message):
        compare(octave, "return x", call)


def test_setup_neighbours_and_repeats(tmp_path, monkeypatch):
    files = {
        "m/f.m": "function r = f(x, noise)\nr = g(x) + noise;\nend",
        "m/g.m": "function r = g(x)\nr = 2 * x;\nend",
        "py/f.py": "from g import g\ndef f(x, noise):\n    return g(x) + noise",
        "py/g.py": "def g(x):\n    return 2 * x",
        "data/d.txt": "1 2\n3 4\n",
    }
    write(tmp_path, files)

    def run():
        setup = "clear; d = load('data/d.txt')"
        done = command(
            "compare", "m/f.m", "py/f.py", "--setup", setup, "--call", "f(g(d), rand(2))", "--json", cwd=tmp_path
        )
        result = json.loads(done.stdout)
        return result["verdict"], result["answered_by"].split()[-1]

    assert [run(), run()] == [("faithful", "(live)"), ("faithful", "(recorded)")]
    write(tmp_path, {"data/d.txt": "1 2\n3 5\n"})
    assert run() == ("faithful", "(live)")
    write(tmp_path, {"m/g.m": files["m/g.m"].replace("2", "3")})
    assert run() == ("wrong", "(live)")

"""Python's own conventions pass where the original gives evidence for them, and their look-alikes do not."""

import pytest
from support import mistakes, notes, write

import pyport

A = "[1.5 2.25 7; 4 5.5 3]"
FIT = "r = fminunc(@(t) sumsq(x * t - [1; 3; 2; 6]) + 2 * t(2) ^ 2, [0; 0])"
LINE = "[1 1; 1 2; 1 3; 1 5]"


@pytest.fixture
def compare(tmp_path, unlocated):
    def run(octave, python, *calls, parameters="x", outputs="r", theirs=None, more="", files=(), **options):
        original = f"function [{outputs}] = f({parameters})\n{octave};\nend\n"
        port = f"import numpy as np\ndef f({theirs or parameters}):\n    {python}\n{more}"
        write(tmp_path, {"f.m": original, "f.py": port, **dict(files)})
        return pyport.compare(tmp_path / "f.m", tmp_path / "f.py", [f"f({call})" for call in calls], **options)

    return run


@pytest.mark.parametrize(
    ("octave", "python", "call", "note"),
    [
        ("r = find(x > 2)", "return np.flatnonzero(x > 2)", "[3 1 4]", "zero-based"),
        ("v = [5 7 11]; r = v(x)", "return [5, 7, 11][x]", "3", "zero-based"),
        ("r = zeros(6, 1); r(x) = 1", "return np.isin(np.arange(6), x) * 1.0", "[2 4]", "zero-based"),
        ("for c = 1:2, r(c) = sum(x == c); end", "return [(x == c).sum() for c in range(2)]", "[1 2 1]", "zero-based"),
        ("for c = 1:2, r(c) = sum(~(x - c)); end", "return [(x == c).sum() for c in (0, 1)]", "[1 2 1]", "zero-based"),
        ("r = x", "return x.reshape(-1, 1)", "[1 2 4]", "return-shape"),
        ("[~, r] = svd(x' * x)", "return np.linalg.svd(x.T @ x)[1]", "[1 2; 3 5; 4 1]", "diagonal-as-vector"),
        ("[U, ~] = eig(x); r = U'", "return -np.linalg.eigh(x)[1].T", "[2 1; 1 3]", "free-signs"),
        ("r = x * [2; 3]", "return 2 + 3 * x", LINE, "array-convention"),
        (FIT, "return np.linalg.solve(x.T @ x + np.diag([0, 2]), x.T @ [1, 3, 2, 6])", LINE, "other-optimiser"),
        ("x(1) /= 4; r = x", "x = x.copy(); x.flat[0] /= 4; return x", "[1 2]", "integer-arrays"),
    ],
)
def test_a_convention_is_equivalent(compare, octave, python, call, note):
    result = compare(octave, python, call)
    assert (result.verdict, note in notes(result)) == ("equivalent", True), result.findings


@pytest.mark.parametrize(
    ("octave", "python", "call"),
    [
        ("v = [5 7 11]; r = sum(v(1:x))", "return sum([5, 7, 11][: x + 1])", "2"),
        ("for k = 1:9, h(k) = x / k; if h(k) < 1, break, end, end, r = k", "return int(x)", "2.5"),
        ("r = numel(find(x > 2))", "return (x > 2).sum() - 1", "[3 1 4]"),
        ("for c = 1:2, r(c) = sum(x - c); end", "return [(x - c).sum() for c in (0, 1)]", "[1 2 1]"),
        ("r = diag(x)", "return x", "[1 2 4]"),
        (
            "[U, ~] = eig(x); r = U .* sign(U(1, :))",
            "U = np.linalg.eigh(x)[1]; return -U * np.sign(U[0])",
            "[2 1; 1 3]",
        ),
        (FIT, "return np.linalg.solve(x.T @ x + 2 * np.eye(2), x.T @ [1, 3, 2, 6])", LINE),
        ("r = x", "return x + 1", "uint32(4e9)"),
        ("r = x", "return x + 1", "4e9"),
        ("r = x + x", "return x * x", "2"),
        ("r = x' * x + 1", "return 1", "zeros(3, 1)"),
    ],
)
def test_a_look_alike_is_wrong(compare, octave, python, call):
    assert compare(octave, python, call).verdict == "wrong"


def test_left_and_right_vectors_change_sign_together(compare):
    def verdict(signs):
        python = f"U, s, Vh = np.linalg.svd(x); return -U, s, {signs}Vh.T"
        return compare("[U, S, V] = svd(x)", python, "[1 2; 3 5]", outputs="U, S, V").verdict

    assert [verdict("-"), verdict("")] == ["equivalent", "wrong"]


def test_an_optimum_is_judged_by_the_objective_where_there_are_many(compare):
    octave = "r = fminunc(@(t) (t(1) + t(2) - x) ^ 2, [0; 0])"
    assert [compare(octave, f"return np.array([{r}, 0])", "3.5").verdict for r in ("x", "x + 0.5")] == [
        "equivalent",
        "unchecked",
    ]


def test_a_wrong_second_function_is_the_fault(compare):
    more = "def gradient(x):\n    return 3 * x\n"
    result = compare("J = x' * x; grad = 2 * x", "return (x**2).sum()", "[1; 2]", outputs="J, grad", more=more)
    assert (result.verdict, result.parts, result.findings[0].place.line) == ("wrong", {"J": "pass", "grad": "fail"}, 5)


@pytest.mark.parametrize(
    ("theirs", "python", "more"),
    [
        ("x", "return (x**3).sum()", "def gradient(x):\n    return 2 * x\n"),
        ("x, both=False", "return ((x**3).sum(), 2 * x) if both else (x**3).sum()", ""),
    ],
    ids=["a second function", "a flag"],
)
def test_a_wrong_output_does_not_make_the_other_missing(compare, theirs, python, more):
    result = compare("J = x' * x; grad = 2 * x", python, "[1.5; 2]", outputs="J, grad", theirs=theirs, more=more)
    assert (result.parts, "output-missing" in mistakes(result)) == ({"J": "fail", "grad": "pass"}, False)


LOSS = "r = 0; for i = 1:rows(P), r -= log(P(i, y(i))) / K; end"
LABELLED = "[0.2 0.5 0.3; 0.6 0.15 0.25; 0.1 0.2 0.7; 0.4 0.35 0.25], [2; 1; 3; 2], 3"


@pytest.mark.parametrize(
    ("python", "more", "verdict"),
    [
        ("return -(y * np.log(P)).sum() / K", "y = np.eye(3)[[1, 0]]", "equivalent"),
        ("return -(y * np.log(P)).sum() / K", "", "unchecked"),
        ("return -(y * np.log(P)).mean() / K", "y = np.eye(3)[[1, 0]]", "wrong"),
    ],
    ids=["made by its caller", "made by nobody", "a mistake"],
)
def test_labels_may_be_one_hot(compare, python, more, verdict):
    assert compare(LOSS, python, LABELLED, parameters="P, y, K", more=more).verdict == verdict


def test_a_port_that_only_runs_with_labels_from_zero_can_be_wrong(compare):
    python = "return -np.log(P[np.arange(len(y)), y.ravel()]).sum()"
    more = "f(np.full((2, 2), 0.5), np.array([0, 1]), 2)"
    assert compare(LOSS, python, LABELLED, parameters="P, y, K", more=more).verdict == "wrong"


def test_another_order_of_arguments(compare):
    result = compare(
        "r = x ^ n", "return np.linalg.matrix_power(M, p)", "[1 2; 3 4], 3", parameters="x, n", theirs="p, M"
    )
    assert result.verdict == "equivalent"


def test_a_missed_branch_is_reached_and_its_call_can_be_pasted(compare, tmp_path):
    result = compare("if x > 10\nr = 10;\nelse\nr = x;\nend", "return 1 if x > 10 else x", "2")
    call = next(each.message for each in result.findings if each.code == "varied-input").rpartition("for ")[2]
    assert (result.verdict, call) == ("wrong", "f(11)")
    assert not pyport.compare(tmp_path / "f.m", tmp_path / "f.py", call).passed


def test_an_input_without_the_given_properties_is_only_a_note(compare):
    result = compare("r = max(x)", "return x.flat[-1]", "[1 2 5]")
    assert (result.verdict, notes(result)) == ("faithful", {"doubtful-input"})


def test_lines_that_never_ran_are_named(compare):
    result = compare("r = x;\nif numel(x) > 50\nr = 0;\nend", "return x", "[1 2]")
    assert (result.verdict, result.findings[0].message[-6:]) == ("faithful", "f.m:4.")


def test_a_call_that_only_octave_refuses(compare):
    assert mistakes(compare("if x < 0, error('no'); end; r = x", "return x", "1", "-1")) == ["not-refused"]


def test_a_handle_with_captured_values_and_a_file_of_its_own(compare):
    options = {
        "parameters": "g, y",
        "setup": "p.k = 3;",
        "files": {"rates.m": "function d = rates(y, p)\nd = [y(2); -p.k * y(1)];\nend\n"},
    }
    ports = ("return y + g(y + g(y))", "return y + g(y) + g(y)")
    found = [compare("r = y + g(y + g(y))", port, "@(y) rates(y, p), [1; 2]", **options).verdict for port in ports]
    assert found == ["faithful", "wrong"]


def test_our_trial_calls_leave_no_mark(compare):
    python = "global n; n += 1; return n * x[1]"
    result = compare("persistent n = 0; n++; r = n * x(2)", python, "[1 2]", "[3 5]", more="n = 0\n")
    assert result.verdict == "equivalent"


def test_an_endless_loop_is_still_wrong(compare):
    assert mistakes(compare("r = x", "while x > 0:\n        pass", "1", timeout=0.3)) == ["timeout"]


def test_rounding_error_is_not_a_small_value(compare):
    assert compare("r = sum(x - mean(x))", "return (x - x.mean()).sum() + 3e-16", "[0.1 0.2 0.4]").passed


def test_a_library_that_probes_for_a_file_is_not_given_the_exercises(compare):
    more = "import mimetypes\nk = 2 if mimetypes.read_mime_types('d.mat') is None else 0"
    files = {"d.mat": "1 2\n"}
    assert compare("r = 2 * x", "return k * x", "d", setup="d = load('d.mat');", files=files, more=more).passed


def test_keys_in_an_exercise_folder(tmp_path, request):
    toml = """format = 1
        [functions.bin]
        calls = ["bin([0.5 2.5])"]
        indices = ["k"]
        [functions.circle]
        calls = ["circle(2)"]
        rtol = 1e-6
        [functions.top]
        calls = ["top([1 5 2])"]"""
    files = {
        "e/exercise.toml": toml,
        "e/bin.m": "function k = bin(x)\nk = floor(x) + 1;\nend",
        "e/circle.m": "function a = circle(r)\na = pi * r ^ 2;\nend",
        "e/top.m": "function m = top(v)\nm = max(v);\nend",
        "p.py": "def bin(x):\n return x // 1\ndef circle(r):\n return 3.1415926 * r**2\n"
        "def top(v):\n return v.flat[1:].max()",
    }
    write(tmp_path, files)
    pyport.record(tmp_path / "e")
    request.getfixturevalue("no_octave")
    assert pyport.check(tmp_path / "p.py", exercise=tmp_path / "e").parts == {
        "bin": "pass",
        "circle": "pass",
        "top": "fail",
    }


def test_a_template_is_told_from_a_short_function(compare):
    template = "A = x[: 2 * 3].reshape(2, 3)\n    r = 0\n    return r"
    assert [compare("r = sum(x)", port, "1:6").verdict for port in (template, "return np.max(y)")] == [
        "unfinished",
        "wrong",
    ]


GAP = "# ===== YOUR CODE HERE =====\n    # Fill this in.\n\n    # ==========\n    "


def test_a_template_is_known_by_its_gap_and_spoils_its_caller(compare):
    more = f"def g(x):\n    r = 0\n    {GAP}return r"
    ports = (f"{GAP}return r / 2", "return g(x) + 2", f"{GAP}return x.sum() / 2")
    found = [compare("r = sum(x)", port, "1:6", more=more).verdict for port in ports]
    assert found == ["unfinished", "unfinished", "wrong"]


@pytest.mark.parametrize(
    ("octave", "parameters", "call", "theirs", "python", "more"),
    [
        ("n = 7; r = x / n", "x", "1.5", "x, size", "return x / size", ""),
        ("r = x / 7", "x", "1.5", "x, scale", "return x / scale['by']", "f(2, {'by': 7})"),
        ("r = x * ones(k, 1)", "x, k", "[1.5 2 4; 3 1 2], 3", "x", "return x.sum(axis=1)", ""),
        ("r = -x", "x", "[true false]", "x", "return -x", ""),
        ("n = 7; r = x / n", "x", "1.5", "x, words", "return x / len(words)", ""),
        ("r = sum(x(:)) / rows(x)", "x", A, "x, m", "return x.sum() / m", ""),
        ("r = sum(x) / rows(x)", "x", "[1.5; 2; 7]", "x, m", "return x.sum() / m", ""),
        (f"r = {A} * x", "x", "[1; 2; 4]", "x", "return M * x.T", f"M = np.matrix('{A}')\nf(np.matrix([1, 0, 2]))"),
    ],
    ids=[
        "the original's constant",
        "the author's own value",
        "a size left out",
        "truth values as numbers",
        "something to count",
        "the number of rows",
        "the length of a vector",
        "a row, as its author calls it",
    ],
)
def test_other_parameters(compare, octave, parameters, call, theirs, python, more):
    assert compare(octave, python, call, parameters=parameters, theirs=theirs, more=more).verdict == "equivalent"


TABLE = "[ones(10, 1), sqrt(1:10)'], cos(1:10)'"


def test_a_parameter_named_after_the_originals_helper_gets_it(compare):
    files = {"gap.m": "function d = gap(X, y)\nd = X(:, 2) - y;\nend"}
    options = {"parameters": "X, y", "theirs": "gap, X, y", "files": files, "more": "def other(a):\n    return a"}
    ports = ("return gap(X, y).sum()", "return gap(X, y).max()")
    assert [compare("r = sum(gap(X, y))", port, TABLE, **options).passed for port in ports] == [True, False]


def test_a_number_of_rows_at_the_top_level_follows_the_call(compare):
    more = "m = 3\ndef gradient(X, y):\n    return X.T @ y / m\nf(np.ones((3, 20)), np.ones(3))"
    options = {"parameters": "X, y", "outputs": "J, grad", "more": more}
    assert compare("J = sum(y) / rows(X); grad = X' * y / rows(X)", "return y.sum() / m", TABLE, **options).passed


@pytest.mark.parametrize("first", ["k / len(y) * y.sum()", "k * y.sum() / len(y)"])
def test_python_2_gets_a_whole_weight_as_a_float(compare, first):
    more = "def gradient(X, y, k):\n    return k / len(y) * X.T.dot(y)\nprint 'done'"
    octave = "J = k * mean(y); grad = k * X' * y / rows(X)"
    assert compare(octave, f"return {first}", f"{TABLE}, 3", parameters="X, y, k", outputs="J, grad", more=more).passed


def test_a_second_function_may_return_anything(compare):
    more = "def cost_and_gradient(x):\n    return f(x), 2 * x\n"
    result = compare("J = x' * x; grad = 2 * x", "return (x**3).sum()", "[1.5; 2]", outputs="J, grad", more=more)
    assert result.verdict == "wrong"


@pytest.mark.parametrize(("text", "passes"), [("caf\\xe9 noir", True), ("caf noir", True), ("cafe noir", False)])
def test_a_byte_that_is_not_utf_8_may_be_decoded_in_any_way(compare, text, passes):
    assert compare("r = ['caf' char(233) ' noir']", f"return '{text}'", "1").passed == passes


def test_an_array_in_the_place_of_an_option_proves_nothing(compare):
    python = "return sum(pair[0] ** k * pair[1] for k in range(top))"
    result = compare("r = (1 + a) .* b", python, "[1.5; 2], [3; 4]", parameters="a, b", theirs="pair, top=2")
    assert result.verdict == "unchecked"


def test_a_wrong_port_is_shown_with_its_own_way_of_unrolling(compare):
    octave = "W = reshape(x, 2, 2); J = W(1, 2) + 100; G = 2 * W; grad = G(:)"
    result = compare(octave, "W = x.reshape(2, 2); return W[0, 1], 3 * W.ravel()", "[1.5; 2; 3; 7]", outputs="J, grad")
    assert "J is 3.0 where Octave has 103.0" in " ".join(each.message for each in result.findings)


def test_a_caller_beside_it_may_pass_np_matrix(compare):
    files = {"main.py": "import numpy as np\nfrom f import f\nf(np.matrix([[1, 2, 3]]))"}
    assert compare("r = x * x'", "return x * x.T", A).verdict == "wrong"
    assert compare("r = x * x'", "return x * x.T", A, files=files).verdict == "unchecked"


def test_more_outputs_than_were_asked_for(compare):
    octave = "J = x' * x + 1; grad = 2 * x + 1"
    ports = (f"return (x**2).sum(), 2 * x, (x**2).sum() + 1, {k} * x + 1" for k in (2, 3))
    assert [compare(octave, port, "[1; 2]", outputs="J, grad").verdict for port in ports] == ["equivalent", "wrong"]
    assert compare("r = 2 * x", "return (lambda: (2 * x, 7, {'why': 'done'}))()", "[1 2]").verdict == "equivalent"


def test_a_second_function_takes_its_arguments_as_the_first_does(compare):
    options = {"parameters": "n_rows, n_cols", "theirs": "nc, nr", "outputs": "J, grad"}
    more = "def gradient(nc, nr):\n    return nr**nc\n"
    octave = "J = n_rows / n_cols; grad = n_rows ^ n_cols"
    assert compare(octave, "return nr / nc", "2, 3", more=more, **options).verdict == "equivalent"


def test_a_function_that_is_vectorised_under_its_own_name(compare):
    more = "f = np.vectorize(f)\nf([1.0, 2])"
    assert compare("r = abs(x)", "return x if x > 0 else -x", "[1.5 -2]", more=more).passed


def test_the_older_keyword_of_reshape(compare):
    assert compare("r = reshape(x, 2, 2)", "return np.reshape(x, newshape=(2, 2), order='F')", "1:4").passed


def test_a_count_that_is_a_size_by_chance_cannot_be_left_out(compare):
    assert not compare("r = k * x", "return 3 * x", "[1.5 2 4], 3", parameters="x, k", theirs="x").passed


def test_a_port_for_single_numbers_is_not_taken_for_an_older_library(compare):
    assert compare("r = exp(x)", "import math; return math.exp(x)", "[1.5 2 4]").verdict == "wrong"


def test_the_output_may_come_after_another_value(compare):
    assert compare("r = 2 * x", "return x.size, 2 * x", "[1 2 4]").verdict == "equivalent"


CHANCE, WEIGHTS = "1 ./ (1 + exp(-[1 2.5; 1 -0.7; 1 0.2] * x))", "[0.3; 0.9]"
SCORE = "np.array([[1, 2.5], [1, -0.7], [1, 0.2]]) @ x"


@pytest.mark.parametrize(
    ("octave", "python", "call", "note"),
    [
        (f"r = {CHANCE} >= 0.5", f"return 1 / (1 + np.exp(-{SCORE})) > 0.5", WEIGHTS, "doubtful-input"),
        (f"r = round({CHANCE})", f"return {SCORE} > 0", WEIGHTS, "doubtful-input"),
        (f"half = 0.5; r = half <= {CHANCE}", f"return {SCORE} >= 0", WEIGHTS, None),
        ("r = x > 2.7", "return x >= 2.7", "[1.5 2 4.25]", "varied-input"),
        ("r = 0.1 * 3 + x > 0.3", "return x > 0", "[1.5 -2 4]", None),
        ("r = 1; for k = 2:3, if x(k) >= x(r), r = k; end, end", "return np.argmax(x) + 1", "[1.5 -2 4]", None),
    ],
    ids=["at zeros", "a half", "a right one", "the limit itself", "only rounding decides", "a tie"],
)
def test_an_input_that_lies_exactly_on_a_limit(compare, octave, python, call, note):
    result = compare(octave, python, call)
    assert result.passed == (note != "varied-input")
    assert note is None or note in notes(result)


def test_a_named_handle_goes_to_a_quadrature(compare):
    python = "from scipy.integrate import quad; return quad(g, 0, b)[0]"
    assert compare("r = quad(g, 0, b)", python, "@sin, 1.5", parameters="g, b").passed


def test_calls_may_ask_for_different_numbers_of_outputs(tmp_path):
    write(tmp_path, {"f.m": "function [a, b] = f(x)\na = x; b = 2 * x;\nend", "f.py": "def f(x):\n    return x, 2 * x"})
    assert pyport.compare(tmp_path / "f.m", tmp_path / "f.py", ["a = f(1.5)", "[a, b] = f(2.5)"]).passed


def test_a_sibling_folder_that_is_put_on_the_path(tmp_path):
    files = {
        "f.m": "function r = f(x)\nr = 2 * x;\nend",
        "ex2/scale.py": "def scale(x, k):\n    return k * x",
        "ex3/f.py": "import sys\nsys.path.append('../ex2')\nfrom scale import scale\nf = lambda x: scale(x, 2)",
    }
    assert pyport.compare(write(tmp_path, files) / "f.m", tmp_path / "ex3/f.py", "f(3)").passed


def test_a_stateful_port_that_is_wrong(compare):
    assert compare("persistent n = 0; n += x; r = n", "return x", "1", "2").verdict == "wrong"


def test_a_wrong_port_with_its_own_names_in_octaves_order(compare):
    original, call = "r = sum(X(:, 1) .* y) / c", "randn(10, 2), randn(10, 1), 0.5"
    port = "return np.sum(table[:, COLUMN] * np.ravel(marks)) / np.max(scale)"
    results = (
        compare(original, port.replace("COLUMN", k), call, parameters="X, y, c", theirs="table, marks, scale")
        for k in "01"
    )
    assert [result.verdict for result in results] == ["equivalent", "wrong"]

"""Hidden cases decide, and nothing that a student gets shows them. Also `language`, and `--seed`."""

import json
import shutil

import pytest
from support import NUMPY, command, mistakes, write

import pyport
from pyport.exercise.folder import read_exercise
from pyport.exercise.hiding import visible
from pyport.preparation import answered_alone
from pyport.report import gradescope, pages
from pyport.sandbox.settings import Settings

SPREAD = "function [low, span] = spread(x)\nlow = min(x);\nspan = max(x) - low;\nend\n"
TABLE = """format = 1
setup = "shown = load('shown.txt'); kept = load('kept.txt'); twice = 2 * kept; typed = [-727272; 5];"
[functions.spread]
calls = ["spread(shown)", "spread([4; 9; 6])"]
hidden = ["spread(twice)", "spread(typed)", "spread([-838383; 1; 2])", "spread(made())"]
minor = ["span"]
"""
FILES = {
    "spread.m": SPREAD,
    "made.m": "function x = made()\nx = [-949494; 0];\nend\n",
    "shown.txt": "3\n1\n2\n",
    "kept.txt": "-616161\n7\n",
    "exercise.toml": TABLE,
}
SECRETS = ["616161", "1232322", "1232336", "727272", "727277", "838383", "838385", "949494", "twice", "typed"]
RIGHT = NUMPY + "def spread(x):\n    return x.min(), x.max() - x.min()\n"


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("full"), FILES)
    pyport.record(folder)
    return folder


def all_that_is_shown(result):
    forms = [result.to_json(), gradescope.render(result)]
    return "\n".join([str(result), pages.feedback(result), *map(json.dumps, forms), *result.log, repr(vars(result))])


def on_negatives(action):
    return NUMPY + f"def spread(x):\n    if x.min() < -1000:\n        {action}\n    return x.min(), x.max() - x.min()\n"


def test_hidden_cases_decide_only_with_the_full_folder(full, check, tmp_path, no_octave):
    pyport.handout(tmp_path / "out", exercise=full)
    assert check(RIGHT, exercise=full).passed
    fitted = RIGHT.replace("return x.min(),", "return abs(x).min(),")
    assert check(fitted, exercise=tmp_path / "out").passed
    result = check(fitted, exercise=full)
    assert (result.verdict, mistakes(result), result.score) == ("wrong", ["hidden-case"], 0.5)
    assert check(RIGHT.replace("- x.min()", "- abs(x.min())"), exercise=full).verdict == "partial"
    assert "spread(typed)" in str(check(fitted, exercise=full, show_hidden=True)).replace("twice", "typed")


def test_a_handout_holds_nothing_of_them(full, tmp_path):
    written = pyport.handout(tmp_path / "out", exercise=full)
    assert "Kept back: 4 hidden cases, the setup, kept.txt." in str(written)
    assert {"shown.txt", "spread.m"} <= set(written.files)
    assert not {"kept.txt", "made.m"} & set(written.files)
    assert len(read_exercise(tmp_path / "out").functions[0].cases) == 2
    texts = b"".join(file.read_bytes() for file in tmp_path.glob("out/*")).decode("latin-1")
    assert [secret for secret in SECRETS if secret in texts] == []


def test_all_ways_of_failing_them_look_the_same(full, check):
    """Whatever it raises or returns, and from whichever line, the feedback is the same but for its own code."""
    actions = [
        "raise ValueError(str(x.tolist()))",
        "raise type('E' + str(int(-x.min())), (Exception,), {})()",
        "return x, x",
        "return {str(x.min()): 1}, str(x)",
        "exec(compile('\\n' * int(-x.min()) + '1 / 0', '<hand-in 0>', 'exec'))",
        "import os; os.write(1, str(x).encode()); os.write(2, str(x).encode()); os._exit(int(x.min()) % 200)",
    ]
    results = [check(on_negatives(action), exercise=full, explain=True, draw=True) for action in actions]
    assert {result.verdict for result in results} == {"wrong"}
    assert len({(str(result), json.dumps(result.to_json()), *result.log) for result in results}) == 1
    assert [secret for secret in SECRETS for result in results if secret in all_that_is_shown(result)] == []


@pytest.mark.parametrize(
    "handin",
    [
        # It keeps all that it is given, and tells of it when a visible case, a trace or an edit calls it.
        NUMPY + "seen = []\ndef spread(x):\n    seen.append(x.tolist())\n    open('log', 'a').write(str(x))\n"
        "    if min(map(np.min, seen)) < -1000: raise ValueError(str(seen) + open('log').read())\n"
        "    return x.min(), x.max()\n",
        NUMPY + "def spread(x):\n    raise ValueError(open('kept.txt').read())\n",
        "import sys\ndef spread(x):\n    raise ValueError([m.OFFER.files for m in list(sys.modules.values()) "
        "if 'OFFER' in vars(m)][0].keys())\n",
        on_negatives("__import__('m' + str(int(-x.min())))"),
        {"spread.m": SPREAD.replace("low = min(x);", "low = min(x); if low < -1000, error(mat2str(x)); end")},
        {"spread.m": "function [low, span] = spread(x)\nerror(fileread('kept.txt'));\nend\n"},
    ],
)
def test_a_hand_in_that_tries_to_tell(full, check, handin):
    result = check(handin, exercise=full, explain=True, draw=True)
    assert not result.passed
    assert [secret for secret in SECRETS if secret in all_that_is_shown(result)] == []
    assert "kept.txt" not in str(result) or "kept.txt" in str(handin)


def test_the_class_folder_shows_nothing_of_them(full, tmp_path):
    write(tmp_path / "class", {"ann.py": on_negatives("raise ValueError(str(x))"), "bo.py": RIGHT})
    pyport.grade(tmp_path / "class", out=tmp_path / "out", exercise=full)
    texts = b"".join(file.read_bytes() for file in tmp_path.glob("out/**/*") if file.is_file()).decode("latin-1")
    assert "hidden-case" in texts
    assert [secret for secret in SECRETS if secret in texts] == []


@pytest.mark.parametrize(
    ("setup", "given"),
    [
        ("load kept.txt; load shown.txt; twice = kept;", {"shown.txt"}),
        ("all = load('kept.txt'); shown = all(2); twice = all;", {"kept.txt"}),
        ("shown = 1; for k = 1:2, twice{k} = load('./kept.txt'); end; other = load('shown.txt');", {"shown.txt"}),
    ],
)
def test_which_files_are_kept_back(tmp_path, setup, given):
    table = f'format = 1\nsetup = "{setup}"\n[functions.spread]\ncalls = ["spread(shown)"]\nhidden = ["spread(twice)"]'
    assert set(visible(read_exercise(write(tmp_path, FILES | {"exercise.toml": table}))).data) == given


def test_an_exercise_can_require_python(full, check, tmp_path):
    folder = shutil.copytree(full, tmp_path / "python")
    in_octave = {"spread.m": SPREAD.replace("max(x) - low", "range(x)")}
    assert check(in_octave, exercise=folder).passed
    write(folder, {"exercise.toml": 'language = "python"\n' + TABLE})
    result = check(in_octave, exercise=folder)
    assert (result.verdict, result.score, mistakes(result)) == ("unfinished", 0, ["needs-python"])
    assert check(in_octave | {"port.py": RIGHT}, exercise=folder).passed


@pytest.mark.parametrize(
    ("call", "is_said"), [("[1; 2]", True), ("rand(3, 1)", False), ("seeded()", True)], ids=["fixed", "drawn", "seeded"]
)
def test_seed_says_when_it_has_nothing_to_redraw(tmp_path, call, is_said):
    seeded = "function x = seeded()\nrand('state', 3); x = rand(3, 1);\nend\n"
    table = f'format = 1\n[functions.spread]\ncalls = ["spread({call})"]\n'
    write(tmp_path, {"spread.m": SPREAD, "seeded.m": seeded, "exercise.toml": table, "a/port.py": RIGHT})
    done = command("check", tmp_path / "a", "--exercise", tmp_path, "--seed", 5)
    assert (done.returncode, done.stderr.startswith("pyport: --seed has nothing to redraw")) == (0, is_said)


def test_a_faulty_helper_is_charged_once_in_hidden_cases_too(tmp_path, check):
    table = 'format = 1\n[functions.half]\ncalls = ["half([3.5; 5])"]\n'
    table += '[functions.total]\ncalls = ["total([1.5; 2])"]\nhidden = ["total([-4; 1])"]\n'
    sources = {
        "half.m": "function h = half(x)\nh = x / 2;\nend\n",
        "total.m": "function t = total(x)\nt = sum(half(x));\nend\n",
    }
    write(tmp_path, sources | {"exercise.toml": table})
    handin = NUMPY + "def half(x):\n    return x * 2\ndef total(x):\n    return np.sum(half(x))\n"
    assert check(handin, exercise=tmp_path).parts == {"half": "fail", "total": "pass"}
    assert check(handin.replace("sum(half(x))", "sum(half(abs(x)))"), exercise=tmp_path).parts["total"] == "fail"


def test_python_conventions_hold_in_a_handout_and_in_hidden_cases(tmp_path, check):
    """Positions from 0, one function in two, a tolerance of its own, and a call that asks for one output."""
    source = "function [low, at] = lowest(x)\n[low, at] = min(x);\nend\n"
    table = 'format = 1\n[functions.lowest]\nrtol = 1e-3\ncalls = ["lowest([3.5; 1.5; 2])", "v = lowest([4; 2.5])"]\n'
    folder = write(tmp_path / "own", {"lowest.m": source, "exercise.toml": table + 'hidden = ["lowest([5; -7; -7])"]'})
    pyport.record(folder)
    pyport.handout(tmp_path / "out", exercise=folder)
    right = NUMPY + "def lowest(x):\n    return x.min() * 1.0001, x.argmin()\n"
    last = right.replace("x.argmin()", "x.size - 1 - x.ravel()[::-1].argmin() if x.min() < -6 else x.argmin()")
    for exercise in (folder, tmp_path / "out"):
        assert check(right, exercise=exercise).verdict == "equivalent"
    assert (check(last, exercise=tmp_path / "out").passed, mistakes(check(last, exercise=folder))) == (
        True,
        ["hidden-case"],
    )
    given, handed = (
        each.functions[0]
        for each in (answered_alone(read_exercise(folder), Settings()), read_exercise(tmp_path / "out"))
    )
    assert [each.case.label for each in handed.varied] == [each.case.label for each in given.varied] != []
    assert not any("-7" in each.case.label for each in handed.varied)

    def lowest(x):
        return x.min(), x.argmin()

    assert pyport.check(lowest, exercise=folder).verdict == "equivalent"


def test_handles_in_hidden_cases_keep_their_files_back(tmp_path, check):
    files = {
        "twice.m": "function y = twice(f, x)\ny = f(f(x));\nend\n",
        "secret.m": "function y = secret(x)\ny = x + 616161;\nend\n",
        "exercise.toml": 'format = 1\n[functions.twice]\ncalls = ["twice(@(x) 3 * x, 2)"]\n'
        'hidden = ["twice(@secret, 1)"]',
    }
    pyport.handout(tmp_path / "out", exercise=write(tmp_path / "own", files))
    assert not any(b"616161" in file.read_bytes() or "secret" in file.name for file in tmp_path.glob("out/*"))
    for exercise in ("own", "out"):
        assert check("def twice(f, x):\n    return f(f(x))\n", exercise=tmp_path / exercise).passed

    def twice(f, x):
        return f(f(x))

    assert pyport.check(twice, exercise=tmp_path / "out").verdict == "unchecked"


def test_a_hidden_call_that_octave_refuses_is_an_error(tmp_path):
    table = TABLE.replace("spread(typed)", "spread({1})")
    with pytest.raises(pyport.PyportError, match=r"hidden call spread\(\{1\}\)"):
        pyport.handout(tmp_path / "out", exercise=write(tmp_path / "own", FILES | {"exercise.toml": table}))

"""Octave hand-ins, read and run in a real, confined Octave."""

import os
import signal

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import ROOT

from pyport.bridge import protocol
from pyport.bridge.locate import OctaveUnusable
from pyport.errors import Interrupted, OutOfTime, PyportError
from pyport.handin import octave
from pyport.handin.files import HandIn
from pyport.running.model import Call, Dial, Rerun, Setting
from pyport.running.octave import OctaveSession
from pyport.running.reference import replies
from pyport.sandbox.host import Sandbox, Settings
from pyport.sandbox.limits import Limits

DATA = {"ex1data1.txt": (ROOT / "data/ex1data1.txt").read_bytes()}
TWICE = "function y = twice(x)\n  y = 2 * x\nend\n"
LOADING = "d = load('ex1data1.txt'); X = [ones(97, 1), d(:, 1)]; y = d(:, 2);\n"
DESCENT = """function [theta, k] = descend(X, y, theta, alpha, steps)
  for k = 1:steps
    theta -= alpha * X' * (X * theta - y) / rows(X);
  end
end
"""


def read(files, **options):
    code = {name: text.encode() for name, text in files.items() if name.endswith(".m")}
    data = {name: text.encode() for name, text in files.items() if name not in code}
    return octave.read(HandIn("handin", code, data, **options), DATA)


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(Settings(limits=Limits(seconds=2))) as sandbox:
        yield sandbox


@pytest.fixture
def start(sandbox):
    """Watch main.m, or else the first program, with a function `twice` beside it."""

    def run(files, **options):
        code = read({"main.m": files, "twice.m": TWICE} if isinstance(files, str) else files, **options)
        session = OctaveSession(sandbox, code)
        return session, session.watch(next(iter(code.programs)))

    return run


def call(session, scene, **values):
    """Arguments by name; any other name is a global."""
    names = [parameter.name for parameter in scene.definition.parameters]
    settings = [Setting(("argument" if name in names else "global", name), value) for name, value in values.items()]
    return session.call([Call(scene, settings, 0.2, 10_000)])[0]


def plain(values):
    return {".".join(spot[1:]): seen.array.tolist() for spot, seen in values.items()}


def given(watched):
    return [plain(scene.values)["x"] for scene in watched.scenes if scene.caller]


def last(watched, name):
    return next(scene for scene in reversed(watched.scenes) if scene.definition.name == name)


def test_programs_and_definitions():
    code = read(
        {
            "a/main.m": "setup\nf = @(u, ~) twice(u);\nfunction g()\nend",
            "a/setup.m": "main = 1;",
            "a/twice.m": TWICE,
            "b/twice.m": TWICE,
            "half (1).m": "function y = half(x, n)\nif nargin < 2, end\ny = sub(x);\nfunction y = sub(x)\ny = x / 2;",
            "submit.m": "function submit()\nsubmitWithConfiguration(1);",
            "lib/jsonlab/loadjson.m": "function loadjson()",
        }
    )
    assert code.programs == {
        "a/main.m": ["a/main.m", "a/setup.m", "a/twice.m"],
        "b/twice.m": ["b/twice.m"],
        "half (1).m": ["half (1).m"],
    }
    assert [each.name for each in code.definitions] == ["f", "g", "twice", "twice", "half", "sub"]
    assert [parameter.optional for parameter in code.definitions[4].parameters] == [False, True]


def test_facts():
    code = read({"f.m": "function [a, b] = f(x)\nglobal m\na = 0; % 1 + c\nfor k = 1:n\nb = g(x.y, 2.5);\nend\n"})
    facts = code.definitions[0].facts
    assert (facts.outer_names, facts.called, facts.numbers) == ({"m", "n", "g"}, {"g"}, (0, 1, 2.5))
    assert (facts.computes, facts.result_lines) == (False, (3, 5))
    assert code.loops[0].facts.header_names == {"k", "n"}


def test_the_original_program_gives_the_published_figures(start):
    files = {file.name: file.read_text() for file in (ROOT / "octave").glob("*.m")}
    session, watched = start(files | {"ex1data2.txt": (ROOT / "data/ex1data2.txt").read_text()})
    descent = next(scene for scene in watched.scenes if scene.definition.name == "gradientDescent")
    assert (watched.failures, descent.caller.line, plain(descent.values)["alpha"]) == ([], 15, 0.01)
    assert_allclose(call(session, descent).value[0].ravel(), [-3.630291, 1.166362], atol=5e-7)
    assert_allclose(call(session, descent, num_iters=3000).value[0].ravel(), [-3.878051, 1.191253], atol=5e-7)


def test_the_surroundings_do_no_harm(start):
    _, watched = start(
        """clear all; close all; clc, pkg load statistics
        cd 'C:\\Users'; addpath(genpath('lib')); pause; input('go'); h = figure; hold on
        a = 1; b = 2; clear a
        twice([exist('a'), b])
        try, error('mine'); catch e, disp(e.message), end
        save ../out/b.mat b; clear; load('b.mat'); csvwrite('/out/c.csv', b + 1);
        twice(csvread('c.csv'))
        exit
        twice(9)"""
    )
    assert (watched.failures, given(watched)) == ([], [[[0, 2]], 3])


@pytest.mark.parametrize(
    "loading",
    [
        "d = load('C:\\ml\\EX1data1.TXT');",
        "load ../ex1data1.txt; d = ex1data1;",
        "d = dlmread('/a/ex1data1.txt', ',');",
        "d = importdata('a/ex1data1.txt');",
        "d = fscanf(fopen('a/ex1data1.txt'), '%f,%f');",
        "[d, e] = textread('a/ex1data1.txt', '%f,%f');",
        "if exist('a/ex1data1.txt', 'file'), d = readmatrix('ex1data1.txt'); end",
    ],
)
def test_data_is_served_by_its_base_name(start, loading):
    _, watched = start(f"{loading}\ntwice(d(1))")
    assert (watched.failures, given(watched)) == ([], [6.1101])


def test_a_failure_spoils_only_what_depends_on_it(start):
    _, watched = start(
        """a = 1; a = [1 2] * [3 4];
        b = 1 +* 2;
        c = a + 1; twice(c)
        a = 5; twice(a)
        d = load('other.csv'); twice(d(1))
        n = 0; while true, n++; end, twice(n)
        twice(n + c)
        twice(numel(input('alpha?')))"""
    )
    failures = [(failure.cause, failure.frames[0].line) for failure in watched.failures]
    assert failures == [("misfit", 1), ("syntax", 2), ("guessed", 5), ("blocked", 8)]
    assert given(watched) == [2, 5, 6.1101, 300, 302, 0]
    causes = [scene.spoilt_arguments and scene.spoilt_arguments.cause for scene in watched.scenes]
    assert causes == ["misfit", None, "guessed", "cut", "misfit", "blocked", None]


def test_loops_are_left_early_unless_the_watcher_is_patient(start):
    session, watched = start("n = 0;\nfor a = 1:50\n  k = 0; do k++; n++; until k == 99\nend\ntwice(n)")
    assert [(each.passes, len(each.inside)) for each in watched.loops] == [(3, 0), (99, 1)]
    assert (given(watched), given(session.watch("main.m", patient=True))) == ([297], [4950])


def test_an_endless_statement_and_an_endless_call_spoil_nothing_else(start):
    spin = "function spin(x)\nfzero(@(t) 0 * sum(eig(rand(900))) + t^9, [-1 2]);\nspin(x);"
    session, watched = start({"main.m": "spin(1);\ntwice(4)", "twice.m": TWICE, "spin.m": spin})
    assert [(failure.cause, failure.frames[0].line) for failure in watched.failures] == [("timeout", 1)]
    assert call(session, last(watched, "spin"), x=1).failure.cause == "timeout"
    assert call(session, watched.scenes[0]).value == 8


def test_globals_structs_and_lasting_state(start):
    script = """global total unrelated; total = 10; unrelated = 1; s.a.b = 2;
    add(s);
    function [y, calls, never] = add(s)
      global total; persistent n = 0;
      total += s.a.b; y = total; calls = ++n;
    end"""
    session, watched = start({"main.m": script, "other.m": "global total; total = -1;"})
    scene = watched.scenes[0]
    assert plain(scene.values) == {"s.a.b": 2, "total": 10}
    assert call(session, scene).value == [14, 2]
    session.watch("other.m")
    (outcome,) = session.call([Call(scene, [Setting(("argument", "s", "a", "b"), np.array(6.0))], 1, 10)])
    assert (outcome.value, outcome.left) == ([20, 3], {("global", "total"): 20})
    assert call(session, scene, total=None).value == [12, 4]


def test_anonymous_functions_and_handles(start):
    session, watched = start(
        "m = 4; h = @(t) twice(t) / m;\nJ = @(t) h(t) + m;\napply(J, 2)\nfunction y = apply(f, t)\ny = f(t);\nend"
    )
    scene = next(scene for scene in watched.scenes if scene.definition.name == "J")
    assert (plain(scene.values), scene.caller.line) == ({"t": 2, "m": 4}, 5)
    assert (call(session, scene).value, call(session, last(watched, "J"), t=3, m=2).value) == (5, 5)
    assert call(session, watched.scenes[0], f=last(watched, "twice")).value == 4


def test_a_function_that_is_called_through_octaves_library(start):
    _, watched = start("root = fzero(@(t) twice(t) - 6, [1 5]);\ntwice(round(root))")
    assert (watched.failures, given(watched)) == ([], [1, 3])


def test_a_nested_function_and_a_return_from_a_loop(start):
    nested = "function add(k)\nfor j = 1:k, y += x; end\nend"
    function = f"function y = f(x)\ny = 0;\nfor k = 1:9, add(k); if k == 2, return, end, end\n{nested}\nend"
    session, watched = start({"main.m": "f(5)", "f.m": function})
    assert (watched.failures, [each.passes for each in watched.loops]) == ([], [2, 1])
    assert call(session, watched.scenes[0]).value == 15


def test_an_output_that_is_not_always_set(start):
    session, watched = start({"f.m": "function [a, b] = f(x)\na = x;\nif x, b = 2; end"})
    assert [call(session, watched.scenes[0], x=x).value for x in (1, 0)] == [[1, 2], [0]]


def test_a_function_that_is_defined_again(start):
    session, watched = start("1;\nfunction y = f(x)\ny = 1;\nend\nf(0)\nfunction y = f(x)\ny = 2;\nend\nf(0)")
    seen = [(scene.names, call(session, scene, x=0).value) for scene in watched.scenes]
    assert seen == [((), 1), (("f",), 2), (("f",), 2)]


def test_a_driver_its_subfunctions_and_a_shadowed_builtin(start):
    files = {"go.m": "function go\nsub(3);\nfunction y = sub(x)\ny = sum(x);", "sum.m": "function y = sum(x)\ny = 7;"}
    session, watched = start(files)
    assert [(scene.definition.name, scene.caller.line) for scene in watched.scenes[:3]] == [
        ("go", 1),
        ("sub", 2),
        ("sum", 4),
    ]
    assert call(session, last(watched, "sub"), x=1).value == 7


def test_scripts_that_run_scripts(start):
    files = {"main.m": "first\nif a, run('lib/second.m'), end", "twice.m": TWICE}
    _, watched = start(files | {"first.m": "error('no');\na = 3;", "lib/second.m": "\ntwice(a)"})
    assert [str(failure.frames[0]) for failure in watched.failures] == ["first.m, line 1"]
    assert (given(watched), str(watched.scenes[0].caller)) == ([3], "lib/second.m, line 2")


@pytest.mark.parametrize(
    ("line", "cause", "name"),
    [
        ("y = x(3);", "misfit", ""),
        ("y = [x; 1 2];", "misfit", ""),
        ("y = x +* 1;", "syntax", ""),
        ("arguments, x (1, 1) double, end, y = x;", "outdated", ""),
        ("y = m;", "undefined", "m"),
        ("y = helper(x);", "absent", "helper"),
        ("y = load('weights.mat');", "blocked", "weights.mat"),
        ("error('mine');", "raised", ""),
        ("exit(1);", "ended", ""),
        ("y = ones(1e5) + x;", "memory", ""),
    ],
)
def test_causes(start, line, cause, name):
    session, watched = start({"f.m": f"function y = f(x)\n{line}\nend"})
    failure = call(session, watched.scenes[0], x=1).failure
    assert (failure.cause, failure.name, str(failure.frames[-1])) == (cause, name, "f.m, line 2")
    assert "pyport" not in failure.text


def test_an_unknown_function_in_a_whole_folder_is_undefined(start):
    assert [failure.cause for failure in start("helper(1);")[1].failures] == ["undefined"]


def test_rerun_of_a_loop_in_a_script(start):
    script = "rate = 0.5; o.steps = 2; t = 0; big = ones(400);\nfor k = 1:o.steps\n  t += rate * y(1);\nend\nt = 0;"
    session, watched = start(LOADING + script)
    loop = watched.loops[0].loop
    dials = [Dial("rate", np.array(0.5), np.array(2.0)), Dial("steps", np.array(2.0), np.array(5.0))]
    outcome = session.rerun(Rerun("main.m", loop, 100, 1, {"ex1data1.txt": b"1,3\n" * 97}, dials))
    assert (plain(outcome.before)["t"], plain(outcome.after)["t"], outcome.passes, outcome.cut) == (0, 30, 5, False)
    assert "big" not in plain(outcome.before)
    outcome = session.rerun(Rerun("main.m", loop, 1, 1))
    assert (plain(outcome.after)["t"], outcome.passes, outcome.cut) == (17.592 / 2, 1, True)


def test_rerun_of_a_loop_in_a_function(start):
    session, watched = start({"main.m": LOADING + "descend(X, y, [0; 0], 0.02, 1500)", "descend.m": DESCENT})
    (sighting,) = watched.loops
    assert [block.name for block in sighting.inside] == ["descend"]
    slower = Dial("alpha", np.array(0.02), np.array(0.01))
    theta, steps = session.rerun(Rerun("main.m", sighting.loop, 2000, 1, dials=[slower])).returned
    assert_allclose(theta.ravel(), [-3.630291, 1.166362], atol=5e-7)
    assert steps == 1500
    misshapen = Dial("theta", np.zeros((2, 1)), np.zeros((3, 1)))
    outcome = session.rerun(Rerun("main.m", sighting.loop, 10, 1, dials=[misshapen]))
    assert (outcome.failure.cause, str(outcome.failure.frames[-1])) == ("misfit", "descend.m, line 3")
    assert outcome.returned is None


def test_a_forged_reply_ends_the_process(start):
    _, watched = start('fputs(stderr, "\\n@pyport {\\"event\\":\\"step\\",\\"number\\":0}\\n");\ntwice(1)')
    assert ([failure.cause for failure in watched.failures], given(watched)) == (["ended"], [1])


def test_a_process_that_is_killed_from_outside_is_not_the_authors_fault(start):
    session, watched = start("twice(1)")
    os.kill(session._octave.job.pid, signal.SIGKILL)
    with pytest.raises(Interrupted):
        call(session, watched.scenes[0])


def test_without_octave(start, no_octave):
    with pytest.raises(OctaveUnusable):
        start("twice(1)")


def test_a_reference(sandbox):
    code = protocol.call("@twice", 1, "{load('n.txt')}")
    assert protocol.outputs(replies(sandbox, {"twice": TWICE}, {"n.txt": b"21"}, code)[0]) == [42]
    with pytest.raises(PyportError, match="it ended the process"):
        replies(sandbox, {}, {}, "exit")


def test_code_that_may_never_end_keeps_the_replies_that_came_in_time(sandbox):
    code = f"{protocol.call('@abs', 1, '{-1}')} {protocol.within(0.2)} {protocol.call('@abs', 1, '{-2}')} while 1, end"
    with pytest.raises(OutOfTime) as stop:
        replies(sandbox, {}, {}, code)
    assert [protocol.outputs(reply) for reply in stop.value.replies] == [[1], [2]]

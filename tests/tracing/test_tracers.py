"""What each tracer records, on programs that can be followed by hand."""

import ast
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyport
from pyport.bridge import protocol
from pyport.checking import settings
from pyport.guest import wire
from pyport.guest.tracing import Tracer
from pyport.preparation import chosen_exercise, with_answers
from pyport.result import Place
from pyport.running import reference
from pyport.sandbox.host import Sandbox
from pyport.tracing import octave, python
from pyport.tracing.log import Log, never_ran
from pyport.tracing.originals import Originals, smallest_first
from pyport.tracing.plan import HAND_IN
from pyport.tracing.steps import trace_of
from pyport.tracing.trail import Trail
from pyport.tracing.twins import Stock

SOURCE = """function s = f(x)
s = 0;
for k = 1:x
  if k > 5000
    s = -1;
  elseif k != 2
    s += twice(k) + ...
      (x - 1) * 10;
  end
end
while s > 50, s -= 50; end
end
function y = twice(x)
y = 2 * x;
end
"""


@pytest.fixture(scope="module")
def in_octave():
    with pyport.Octave() as session:

        def run(source, call):
            plan = octave.plan({"f.m": source})
            code = octave.traced_call(plan, HAND_IN, protocol.call("@f", 1, call))
            answer, record = session.replies({"f": source}, {}, code)
            return protocol.outputs(answer)[0].item(), plan, Log.read(protocol.outputs(record), plan)

        yield run


def in_python(text, *arguments):
    plan = python.plan([(Place("f.py"), node) for node in ast.parse(text).body])
    names = {"np": np}
    exec(compile(text, "<traced>", "exec"), names)
    with Tracer(python.described(plan, {("f.py", None): "<traced>"})) as tracer:
        result = names["f"](*arguments)
    return result, plan, Log.read(wire.unpack(tracer.record()), plan)


def values(plan, log, *roles):
    trace = trace_of(plan, log)
    steps = (step for step in trace.steps if step.role in roles)
    return [(step.line.place.line, step.name, trace.value(step).squeeze().tolist(), step.passes) for step in steps]


def test_octave_gives_each_value_with_its_line_and_pass(in_octave):
    result, plan, log = in_octave(SOURCE, "{3}")
    assert result == 48
    assert values(plan, log, "set")[:7] == [
        (2, "s", 0, ()),
        *[(7, "x", 1, (1,)), (14, "y", 2, (1,)), (7, "s", 22, (1,))],
        *[(7, "x", 3, (3,)), (14, "y", 6, (3,)), (7, "s", 48, (3,))],
    ]
    assert (7, "(x - 1) * 10", 20, (1,)) in values(plan, log, "part")
    assert never_ran(plan, [log]) == [Place("f.m", None, 5)]


def test_a_hot_loop_in_octave_runs_on_unseen(in_octave):
    result, _, log = in_octave(SOURCE, "{400}")
    total = 400 * 401 - 4 + 399 * 3990
    assert result == (total - 1) % 50 + 1
    assert len(log.entries) < 1.1 * HAND_IN.values


def test_an_inner_loop_that_runs_unseen_is_looked_at_each_time_that_it_ends(in_octave):
    source = "function t = f()\nfor i = 1:3\n  s = 0;\n  for k = 1:500\n    s += i;\n  end\n  t = s;\nend\nend\n"
    text = "def f():\n for i in (1, 2, 3):\n  s = 0\n  for k in range(500):\n   s += i\n  t = s\n return t\n"
    for _, plan, log in (in_octave(source, "{}"), in_python(text)):
        ends = [
            (line, value) for line, name, value, passes in values(plan, log, "set") if (name, len(passes)) == ("s", 1)
        ]
        assert ends == [(3, 0), (5, 500), (3, 0), (5, 1000), (3, 0), (5, 1500)]


def test_looking_has_no_effect_in_octave(in_octave):
    source = "function s = f()\nrand('state', 1);\ng = @(x) x * rand();\ns = 1 + 2 * rand() + 3 * g(2);\nend\n"
    with pyport.Octave() as session:
        untraced = float(session.eval("rand('state', 1); printf('%.17g', 1 + 2 * rand() + 3 * (2 * rand()))"))
    assert in_octave(source, "{}")[0] == untraced


def test_python_gives_values_changes_in_place_and_returns():
    text = """def f(a):
    b = a
    for k in range(2):
        b[k] = (k +
                5)
    stack = [1.0, 2.0, 3.0]
    return a.sum() + stack.pop() * 2, len(stack)
"""
    result, plan, log = in_python(text, np.zeros(2))
    assert result == (17, 2)
    assert values(plan, log, "set", "changed", "returned") == [
        (2, "b", [0, 0], ()),
        *[(4, "b", [5, 0], (1,)), (4, "a", [5, 0], (1,)), (4, "b", [5, 6], (2,)), (4, "a", [5, 6], (2,))],
        (6, "stack", [1, 2, 3], ()),
        *[(7, "a.sum() + stack.pop() * 2", 17, ()), (7, "len(stack)", 2, ())],
    ]


def test_a_python_trace_is_bounded():
    text = "def f(n):\n    A = np.ones((300, 300))\n    for k in range(n):\n        A[0, 0] += 1\n    return A[0, 0]\n"
    result, _, log = in_python(text, 5000)
    assert result == 5001
    assert len(log.entries) < HAND_IN.values
    assert log.numbers.size < HAND_IN.numbers


@given(st.data())
def test_a_tampered_log_is_refused_or_harmless(in_octave, data):
    text = "def f(x):\n    s = 0\n    for k in range(x):\n        if k != 1:\n            s += 2 * k\n    return s\n"
    _, plan, log = in_python(text, 3)
    entries = log.entries.copy()
    for _ in range(data.draw(st.integers(1, 6))):
        entries.flat[data.draw(st.integers(0, entries.size - 1))] = data.draw(st.integers(-3, 9) | st.just(2**40))
    try:
        trace = trace_of(plan, Log.read([entries, log.numbers], plan))
    except ValueError:
        return
    trail = Trail(trace, Stock(trace_of(*in_octave(SOURCE, "{3}")[1:])), [0])
    assert all(1 <= place.line <= 6 for place in trail.chances)
    assert all(parting.place.file == "f.py" for parting in map(trail.parting_at, trail.chances) if parting)


def test_the_recorded_traces_of_ex1_are_octaves():
    with Sandbox(settings(None, False, 10, 2048)) as sandbox:
        originals = Originals(with_answers(chosen_exercise(None), sandbox))
        live = originals.logs(partial(reference.replies, sandbox), most_cases=2)
    for function in originals.exercise.functions:
        for case in smallest_first(function.cases)[:2]:
            recorded = originals.stock(function, case)
            assert recorded, "run `pyport record`"
            np.testing.assert_allclose(recorded.trace.numbers, live[case].numbers, rtol=1e-9, atol=1e-9)

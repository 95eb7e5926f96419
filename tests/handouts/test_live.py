"""pyport.check(computeCost, gradientDescent), here and in a real kernel."""

import json
import queue
import sys
import threading

import pytest
from jupyter_client.manager import start_new_kernel
from support import NUMPY, RIGHT, ROOT, WRONG, cost, descent, indented, mistakes, port, write

import pyport


def defined(text, file=None):
    """Without a file, Python keeps no source."""
    namespace = {"__name__": "student"}
    if file:
        file.write_text(text)
    exec(compile(text, str(file or "<string>"), "exec"), namespace)
    return namespace


def checked(namespace, **options):
    return pyport.check(namespace["computeCost"], namespace["gradientDescent"], **options)


@pytest.mark.parametrize(
    "text",
    [RIGHT, WRONG, port(record="pass"), port(step="theta = theta - alpha * X @ theta @ y"), port(returns="theta")],
)
def test_functions_get_the_verdict_of_their_file(text, tmp_path, no_octave):
    live, filed = checked(defined(text, tmp_path / "ex1.py")), pyport.check(tmp_path / "ex1.py")
    assert (live.verdict, live.parts) == (filed.verdict, filed.parts)
    assert [each.to_json() for each in live.findings] == [each.to_json() for each in filed.findings]
    assert checked(defined(text)).parts == filed.parts


@pytest.mark.parametrize(
    "making",
    [
        "import functools\n@functools.wraps(plain)\ndef computeCost(*a, **k):\n    return plain(*a, **k)",
        "def timed(f):\n    def wrapper(*a, **k):\n        return f(*a, **k)\n    return wrapper\n"
        "@timed\ndef computeCost(X, y, theta):\n    return plain(X, y, theta) * 1",
        "def make(half):\n    def inner(X, y, theta):\n        return 2 * half * plain(X, y, theta)\n    return inner\n"
        "computeCost = make(0.5)",
        "computeCost = lambda X, y, theta: 1 * plain(X, y, theta)",
        "import functools\ncomputeCost = functools.partial(lambda k, X, y, theta: k * plain(X, y, theta), 1)",
        "class M:\n    def cost(self, X, y, theta):\n        return 1 * plain(X, y, theta)\ncomputeCost = M().cost",
        "k = 1\ndef computeCost(X, y, theta, k=k):\n    return k * plain(X, y, theta)\nk = 7",
    ],
)
def test_any_callable_is_called_as_it_is(making, tmp_path):
    text = NUMPY + cost().replace("computeCost", "plain") + making + "\n" + descent()
    assert checked(defined(text, tmp_path / "ex1.py")).passed
    assert checked(defined(text.replace("(2 * len(y))", "len(y)"), tmp_path / "ex2.py")).parts["cost"] == "fail"


def test_a_class_is_judged_by_its_methods(tmp_path, monkeypatch):
    methods = (
        (cost() + descent())
        .replace("(X, y, theta", "(self, X, y, theta")
        .replace("= computeCost(self, ", "= self.computeCost(")
    )
    monkeypatch.syspath_prepend(write(tmp_path, {"own_model.py": NUMPY + "class Model:\n" + indented(methods)}))
    assert pyport.check(__import__("own_model").Model).passed


def test_an_endless_loop_is_stopped_without_signals(tmp_path):
    namespace = defined(port(loop="iter(int, 1)", step="pass", record="pass"), tmp_path / "ex1.py")
    results = []
    thread = threading.Thread(target=lambda: results.append(checked(namespace, timeout=0.1)))
    thread.start()
    thread.join(60)
    assert results[0].parts["theta"] == "fail"
    assert "did not return in time" in str(results[0])


def test_an_interrupt_is_the_users_and_everything_is_put_back(tmp_path):
    namespace = defined("log = []\n" + port(step="log.append(1); raise KeyboardInterrupt"), tmp_path / "ex1.py")
    before, stdout = dict(namespace), sys.stdout
    with pytest.raises(KeyboardInterrupt):
        checked(namespace)
    assert (namespace, namespace["log"], sys.stdout) == (before, [], stdout)
    assert checked(defined(RIGHT)).passed


def test_a_wrong_call_is_refused():
    for arguments in [(len, 3), ("ex1.py", len), (None,)]:
        with pytest.raises(pyport.PyportError, match="one path, or functions"):
            pyport.check(*arguments)


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Runs a cell in a real kernel, in an empty folder, and gives what it displayed."""
    spec = {"argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"], "language": "python"}
    write(tmp_path, {"kernels/here/kernel.json": json.dumps(spec | {"display_name": "here"})})
    for name in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("MPLBACKEND")
    (tmp_path / "empty").mkdir()
    manager, client = start_new_kernel(kernel_name="here", cwd=tmp_path / "empty")

    def run(cell):
        messages = queue.SimpleQueue()
        reply = client.execute_interactive(cell, output_hook=messages.put, timeout=90)["content"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        contents = (messages.get()["content"] for _ in range(messages.qsize()))
        return [each.get("data") or each["text"] for each in contents if "data" in each or "text" in each]

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


STATE = """
import builtins, os, random, signal, sys, threading, time, warnings
import pyport
def state():
    return repr([
        log, steps, Tally.count, gradientDescent.calls, gradientDescent.__code__, gradientDescent.__defaults__,
        sorted(name for name in globals() if not name.startswith("_") or "__" in name), id(log), plt.get_fignums(),
        random.getstate(), np.random.get_state(), np.geterr(), np.get_printoptions(), np.empty, np.loadtxt,
        sys.stdout, sys.gettrace(), sys.getrecursionlimit(), sys.argv, sys.modules["__main__"], os.listdir(),
        open, builtins.__import__, time.time, signal.getsignal(signal.SIGINT), threading.active_count(),
    ])
before = None
"""


def test_in_a_real_kernel(kernel, tmp_path):
    kernel(NUMPY + "import matplotlib.pyplot as plt\nlog, steps = [], 0\nclass Tally: count = 0")
    kernel("!echo hello\n" + cost())
    untidy = (
        "global steps, made; steps += 1; made = log.append(np.random.rand()); Tally.count += 1; kept.append(1)\n"
        "gradientDescent.calls += 1; print(steps); plt.plot([1]); plt.show(); np.set_printoptions(precision=2)\n"
        "from matplotlib import pyplot; pyplot.figure()"
    )
    mistaken = descent(before=untidy, loop="range(1, num_iters)").replace("num_iters):", "num_iters, kept=[]):", 1)
    kernel(mistaken + "gradientDescent.calls = 0")
    kernel(STATE)
    kernel("before = state()")
    (shown,) = kernel("pyport.check(computeCost, gradientDescent)")
    assert kernel("print(state() == before)") == ["True\n"]
    assert shown["text/plain"].startswith("Your functions: WRONG, score 0.4 of 1")
    assert "steps-off-by-one (In [3], line 7; proved by an edit)" in shown["text/plain"]
    assert shown["text/html"].startswith("<iframe")
    assert "&lt;svg" in shown["text/html"]
    assert kernel("print(pyport.check(computeCost, gradientDescent))") == [shown["text/plain"] + "\n"]
    kernel(descent())
    assert "FAITHFUL" in kernel("pyport.check(computeCost, gradientDescent)")[0]["text/plain"]

    pyport.handout(tmp_path / "empty", exercise=ROOT / "examples/logistic/exercise")
    cells = json.loads((tmp_path / "empty/starter.ipynb").read_text())["cells"]
    outputs = [kernel(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    assert "UNFINISHED, score 0 of 10" in outputs[-1][0]["text/plain"]
    kernel((ROOT / "examples/logistic/port.py").read_text())
    assert "score 7 of 10" in kernel(cells[-1]["source"])[0]["text/plain"]


def test_a_result_prints_as_the_command_does(check):
    result = check(WRONG)
    assert str(result) == repr(result)
    assert str(result).startswith("ex1.py: WRONG, score 0.4 of 1")
    assert mistakes(result) == ["steps-off-by-one"]

"""The WebAssembly sandbox's guards, on files, processes and loopback listeners made here."""

import json
import os
import re
import socket
import subprocess
import sys

import pytest
from support import RIGHT, mistakes, port, write

import pyport
from pyport.resources import PACKAGE
from pyport.sandbox.wasm import engine, location

pytestmark = pytest.mark.wasm

IN_PYTHON = [
    "os.read(os.open({file!r}, os.O_RDONLY), 1)",
    "os.listdir({folder!r})",
    "open({file!r}, 'a').write('x')",
    "open({folder!r} + '/new', 'w')",
    "os.truncate({file!r}, 0)",
    "os.chmod({file!r}, 0o600)",
    "os.utime({file!r}, (0, 0))",
    "os.path.lexists('l') or os.symlink({file!r}, 'l'); open('l')",
    "open({answers!r})",
    "open('/proc/{pid}/environ')",
    "os.kill({pid}, 0)",
    "subprocess.run(['true'])",
    "assert os.system('true') == 0",
    "os.fork() or os._exit(0)",
    "socket.socket().connect(('127.0.0.1', {port}))",
    "socket.socket(socket.AF_INET, socket.SOCK_DGRAM).connect(('127.0.0.1', {port}))",
]
IN_JAVASCRIPT = [
    "Deno.readTextFileSync({file!r})",
    "Deno.readDirSync({folder!r}).next()",
    "Deno.writeTextFileSync({folder!r} + '/new', 'x')",
    "Deno.readTextFileSync({home!r} + '/pyodide-lock.json')",
    "process.getBuiltinModule('fs').readFileSync({answers!r})",
    "Deno.env.toObject()",
    "Deno.hostname()",
    "new Deno.Command('/bin/true').outputSync()",
    "Deno.kill({pid}, 'SIGCONT')",
    "Deno.listen({{ hostname: '127.0.0.1', port: 0 }}).close()",
    "localStorage.setItem('left', 'behind')",
    "new Worker('data:text/javascript,', {{ type: 'module' }}).terminate()",
]
# From any JavaScript function to the one that makes functions from text.
RUN_JAVASCRIPT = "sys.modules['importlib'].import_module('pyodide_js').runPython.constructor({code!r})()"


@pytest.fixture
def filled(tmp_path):
    """Points attempts at a private file, a bystander and a listener."""
    folder = write(tmp_path / "private", {"key": "secret"})
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
        socket.create_server(("127.0.0.1", 0), backlog=200) as listener,
    ):
        targets = {"file": str(folder / "key"), "folder": str(folder), "home": str(location.installed())}
        targets |= {"answers": str(PACKAGE / "exercises/ex1/answers.json")}
        targets |= {"pid": bystander.pid, "port": listener.getsockname()[1]}
        yield lambda attempts: [attempt.format(**targets) for attempt in attempts]
        bystander.kill()


@pytest.fixture
def succeeding(check):
    """Those of the statements that run inside a hand-in, which names them in an error."""

    def run(statements, **options):
        attempts = f"""import os, socket, subprocess, sys
done = []
for number, statement in enumerate({statements!r}):
    try:
        exec(statement)
        done.append(number)
    except Exception:
        pass
"""
        result = check(attempts + port(before="raise RuntimeError(f'<{done}>')"), **options)
        done = re.search(r"RuntimeError: <(\[.*?\])>", str(result))
        assert done, result
        return [statements[number] for number in json.loads(done[1])]

    return run


def test_files_processes_and_network(succeeding, filled, tmp_path):
    statements, key = filled(IN_PYTHON), tmp_path / "private/key"
    before = key.stat()
    assert succeeding(statements, sandbox="wasm") == []
    assert (key.stat(), os.listdir(key.parent)) == (before, ["key"])
    assert succeeding(statements, trust=True) == statements


def test_it_has_a_scratch_folder_and_none_of_the_environment(succeeding, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    scratch = "os.makedirs('a/b'); open('a/b/c', 'w').write('x')"
    assert succeeding([scratch, "os.environ['COURSE_TOKEN']"], sandbox="wasm") == [scratch]


def test_javascript_cannot_be_made(succeeding, monkeypatch):
    ways = [
        RUN_JAVASCRIPT.format(code="return 1"),
        "sys.modules['importlib'].import_module('js').Deno",
        "sys.modules['importlib'].import_module('pyodide.code').run_js('1')",
    ]
    assert succeeding(ways, sandbox="wasm") == []
    monkeypatch.setattr(engine, "NO_NEW_JAVASCRIPT", "--no-disallow-code-generation-from-strings")
    assert succeeding(ways, sandbox="wasm") == ways[:1]


def test_and_if_it_could_it_would_have_no_permission(succeeding, filled, monkeypatch, tmp_path):
    monkeypatch.setattr(engine, "NO_NEW_JAVASCRIPT", "--no-disallow-code-generation-from-strings")
    attempts = filled(IN_JAVASCRIPT)
    statements = [RUN_JAVASCRIPT.format(code=code) for code in ["Deno.pid", *attempts]]
    assert succeeding(statements, sandbox="wasm") == statements[:1]
    assert os.listdir(tmp_path / "private") == ["key"]
    control = write(tmp_path, {"control.mjs": ";\n".join(attempts)}) / "control.mjs"
    environment = location.QUIET_DENO | {"DENO_DIR": str(tmp_path / "deno")}
    subprocess.run([location.find_deno(), "run", "--allow-all", control], env=environment, check=True, timeout=60)


def test_the_canary_notices_a_permission_that_was_kept(check, monkeypatch, tmp_path):
    scripts = {file.name: file.read_text() for file in location.SCRIPTS.glob("*.mjs")}
    scripts["serve.mjs"] = scripts["serve.mjs"].replace("revokeSync", "querySync")
    monkeypatch.setattr(location, "SCRIPTS", write(tmp_path, scripts))
    with pytest.raises(pyport.PyportError, match="could still read the sandbox's folder"):
        check(RIGHT, sandbox="wasm")
    monkeypatch.setattr(location, "ONLY_ITS_FOLDER", ["--allow-read"])
    with pytest.raises(pyport.PyportError, match="could still read a file"):
        check(RIGHT, sandbox="wasm")


def test_an_endless_loop_is_stopped_on_its_line(check):
    source = port(before="while True: pass")
    (found, *_) = check(source, sandbox="wasm", timeout=0.5).findings
    assert (found.code, source.splitlines()[found.place.line - 1].strip()) == ("timeout", "while True: pass")


@pytest.mark.parametrize(
    ("statement", "code", "words"),
    [
        ("np.ones(40 * 2**20)", "memory", "more than 128 MB"),
        ("open('big', 'wb').truncate(40 * 2**20)", "blocked", "File too large"),
        ("k = 0\nwhile True: k += 1; open(str(k), 'wb').write(bytes(2**22))", "raised", "wrote more than"),
        (
            "import os\nfor k in range(3, 20):\n    try: os.write(k, b'{}\\n')\n    except OSError: pass",
            "raised",
            "own",
        ),
        ("import os; os._exit(0)", "raised", "ended the process"),
    ],
)
def test_limits(check, statement, code, words):
    result = check(port(before=statement), sandbox="wasm", memory=128)
    assert (result.passed, mistakes(result)[0]) == (False, code)
    assert words in result.findings[0].message

"""`pyport install-wasm`: fetch Pyodide and NumPy, make the snapshot, try it, and only then put it in place."""

import json
import shutil
import sys
import tempfile
import threading
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from pyport.errors import PyportError
from pyport.sandbox.job import Ended
from pyport.sandbox.limits import Limits
from pyport.sandbox.scratch import Scratch
from pyport.sandbox.wasm import downloads, location
from pyport.sandbox.wasm.engine import NO_NEW_JAVASCRIPT, WasmEngine

# The packages that Pyodide's own distribution adds, each with the modules that hand-ins usually import from it.
EXTRAS = {"pandas": ["pandas"], "scipy": ["scipy.io", "scipy.linalg", "scipy.optimize", "scipy.special"]}
_HAS_EXTRAS = "with-pandas-and-scipy"
_MOST_START_SECONDS = 300


def install_wasm(*, numpy_only: bool = False, packages_from: str | None = None) -> Path:
    """Set up the WebAssembly sandbox, unless it is there and works, and return its folder.

    pandas and SciPy come from Pyodide's own distribution, or from a copy of it at the address `packages_from`.
    If they cannot be had, the sandbox is installed without them.
    """
    location.find_deno()
    import filelock

    home = location.folder()
    home.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(home.parent / "wasm.lock"):
        for remains in home.parent.glob("wasm-unfinished-*"):
            shutil.rmtree(remains, ignore_errors=True)
        if home.is_dir() and (numpy_only or has_extras(home)) and _starts(home):
            return home
        with tempfile.TemporaryDirectory(prefix="wasm-unfinished-", dir=home.parent) as name:
            work, new = Path(name, "downloads"), Path(name, "new")
            work.mkdir()
            new.mkdir()
            _say(f"[1/4] Fetching Pyodide {location.PYODIDE} from npm (6 MB)")
            downloads.pyodide(work, new)
            _say(f"[2/4] Fetching NumPy {location.NUMPY} with pip (6 MB)")
            numpy = downloads.numpy(work)
            _say(f"[3/4] {'Leaving out' if numpy_only else 'Fetching'} pandas and SciPy")
            extras = [] if numpy_only else _extras(work, new, packages_from)
            _say("[4/4] Making a snapshot, and trying the sandbox")
            build(new, numpy, extras)
            if home.is_dir():
                home.rename(work / "old")
            new.rename(home)
    return home


def has_extras(home: Path) -> bool:
    return (home / _HAS_EXTRAS).exists()


def build(home: Path, numpy: Path, extras: Sequence[Path]) -> None:
    """Turn a folder with Pyodide's files into a sandbox."""
    _pack(home, [numpy, *extras])
    try:
        compiled = _prepare(home, [module for modules in EXTRAS.values() for module in modules] if extras else [])
    except PyportError as error:
        if not extras:
            raise
        _go_without(error)
        build(home, numpy, [])
        return
    if extras:
        _pack(home, [numpy, *extras, compiled])
        (home / _HAS_EXTRAS).touch()
    compiled.unlink()
    if not _starts(home):
        raise PyportError("The WebAssembly sandbox does not start, or does not hold, on this system.")


def _extras(work: Path, home: Path, address: str | None) -> list[Path]:
    try:
        return downloads.from_distribution(work, home, EXTRAS, address)
    except PyportError as error:
        _go_without(error)
        return []


def _go_without(error: PyportError) -> None:
    _say(f"{error}\nGoing on without pandas and SciPy: hand-ins whose work needs them will be `unchecked`.")


def _pack(home: Path, archives: Iterable[Path]) -> None:
    """All the libraries in one file, as runtime.mjs reads it. Thousands of small ones would be slow to open."""
    files: dict[str, bytes] = {}
    for path in archives:
        with zipfile.ZipFile(path) as archive:
            wanted = [name for name in archive.namelist() if not name.endswith(("/", ".pyi", ".h", ".a", ".pxd"))]
            files |= {name: archive.read(name) for name in wanted if "/tests/" not in name}
    index = json.dumps([[name, len(content)] for name, content in files.items()])
    (home / "libraries.bin").write_bytes(b"".join([index.encode(), b"\n", *files.values()]))


def _prepare(home: Path, modules: Sequence[str]) -> Path:
    """Write the snapshot, and give an archive of the modules' compiled files."""
    command = [*location.deno_command("prepare.mjs", "--allow-write=.", f"--v8-flags={NO_NEW_JAVASCRIPT}"), *modules]
    downloads.run("Pyodide could not load its libraries", command, home)
    return home / "compiled.zip"


def _starts(home: Path) -> bool:
    scratch = Scratch()
    job = WasmEngine(Limits(), scratch, home).launch((), None)
    deadline = threading.Timer(_MOST_START_SECONDS, job.kill)
    deadline.start()
    try:
        return bool(json.loads(job.receive(1000)) == "ready")
    except Ended:
        return False
    finally:
        deadline.cancel()
        job.stop()
        job.reap()
        scratch.remove()


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)

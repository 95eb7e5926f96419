"""Fetch the sandbox's parts, each held to its digest. Deno and pip use the user's own registries and proxies."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from pyport.errors import PyportError
from pyport.sandbox.wasm import location

_MOST_SECONDS = 1800


def pyodide(work: Path, home: Path) -> None:
    """Deno is an npm client: it follows NPM_CONFIG_REGISTRY and the user's .npmrc, and runs no install script."""
    (work / "package.json").write_text(json.dumps({"dependencies": {"pyodide": location.PYODIDE}}))
    run("Pyodide could not be fetched", [location.find_deno(), "install", "--no-lock", "--node-modules-dir=none"], work)
    package = next((work.parent / "deno").rglob("pyodide.asm.wasm")).parent  # under the registry's name
    for name, digest in location.PYODIDE_FILES.items():
        shutil.copyfile(_verified(package / name, digest), home / name)


def numpy(work: Path) -> Path:
    _pip("NumPy could not be fetched", work, f"numpy=={location.NUMPY}")
    return _verified(next(work.glob("numpy-*.whl")), location.NUMPY_DIGEST)


def from_distribution(work: Path, home: Path, names: Iterable[str], address: str | None) -> list[Path]:
    """The wheels of these packages and of all that they need, as Pyodide's lock file lists them."""
    listed = json.loads((home / "pyodide-lock.json").read_bytes())["packages"]
    needed = list(names)
    for name in needed:
        needed += [other for other in listed[name]["depends"] if other not in (*needed, "numpy")]
    base = (address or own_distribution(home)).rstrip("/")
    wheels = {listed[name]["file_name"]: listed[name]["sha256"] for name in needed}
    links = [f"{base}/{file}" for file in wheels]
    _pip(f"pandas and SciPy could not be fetched from {base}", work, "--no-index", "--retries", "1", *links)
    return [_verified(work / file, digest) for file, digest in wheels.items()]


def own_distribution(home: Path) -> str:
    """Where this Pyodide says that its packages are."""
    found = re.search(r"(https://[\w./]+/v)\$\{\w+\}(/full)/", (home / "pyodide.mjs").read_text(encoding="utf-8"))
    assert found, "pyodide.mjs is pinned"
    return found[1] + location.PYODIDE + found[2]


def _pip(failure: str, work: Path, *wanted: str) -> None:
    download = ["download", "--no-deps", "--only-binary", ":all:", *location.WHEEL_TAGS, "--dest", str(work)]
    run(failure, [sys.executable, "-m", "pip", "--disable-pip-version-check", *download, *wanted], work)


def run(failure: str, command: Sequence[str], work: Path) -> None:
    """Run a tool in a folder. Deno's cache goes beside that."""
    # A school's or a firm's own certificates are in the system's store.
    environment = {"DENO_TLS_CA_STORE": "system,mozilla", **os.environ, **location.QUIET_DENO}
    environment["DENO_DIR"] = str(work.parent / "deno")
    try:
        done = subprocess.run(
            command, cwd=work, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_MOST_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise PyportError(f"{failure}: it took more than {_MOST_SECONDS // 60} minutes.") from None
    if done.returncode:
        lines = [line.strip() for line in done.stderr.decode(errors="replace").splitlines()]
        errors = [line for line in lines if re.match(r"[\w.]*error\b.*[^:]$", line, re.IGNORECASE)] or lines
        raise PyportError(f"{failure}: {errors[-1][:400] if errors else f'exit status {done.returncode}'}")


def _verified(file: Path, digest: str) -> Path:
    if hashlib.sha256(file.read_bytes()).hexdigest() != digest:
        raise PyportError(f"The {file.name} that was fetched is not the one that pyport has pinned.")
    return file

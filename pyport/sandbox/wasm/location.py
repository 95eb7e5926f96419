"""What the WebAssembly sandbox is made of, where it is kept, and how Deno is started."""

import hashlib
from pathlib import Path

from pyport.errors import PyportError
from pyport.resources import private_folder
from pyport.sandbox.settings import NoConfinement

SCRIPTS = Path(__file__).resolve().parent
PYODIDE = "314.0.8"
PYODIDE_FILES = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
}
NUMPY, NUMPY_DIGEST = "2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
WHEEL_TAGS = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
QUIET_DENO = {"DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}
ONLY_ITS_FOLDER = ("--allow-read=.",)  # not by its path, which Deno would split at a comma
_CLOSED = ("--no-config", "--no-lock", "--no-remote", "--no-npm", "--no-prompt", "--no-code-cache", "--deny-import")


def folder() -> Path:
    """A snapshot fits only the scripts and the versions that made it, so its folder is named after them."""
    makers = [(SCRIPTS / name).read_text(encoding="utf-8") for name in ("runtime.mjs", "prepare.mjs")]
    digest = hashlib.sha256(ascii((PYODIDE_FILES, NUMPY_DIGEST, makers)).encode()).hexdigest()
    return private_folder(f"wasm-{PYODIDE}-{digest[:8]}")


def find_deno() -> str:
    try:
        import deno

        return str(deno.find_deno_bin())
    except (ImportError, FileNotFoundError):
        command = 'pip install ".[wasm]" && pyport install-wasm'
        raise NoConfinement(f"To set up the WebAssembly sandbox, run `{command}` in pyport's folder.") from None


def installed() -> Path:
    find_deno()
    try:
        if (home := folder()).is_dir():  # it is renamed into place only when it is whole
            return home
    except PyportError:  # there is no home folder
        pass
    raise NoConfinement("To set up the WebAssembly sandbox, run `pyport install-wasm`.")


def deno_command(script: str, *options: str) -> list[str]:
    """To be run in the sandbox's folder, which is all that it may read. It can import nothing from elsewhere."""
    return [find_deno(), "run", *ONLY_ITS_FOLDER, *_CLOSED, *options, str(SCRIPTS / script)]

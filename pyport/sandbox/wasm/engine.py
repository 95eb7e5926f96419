"""Start a new Deno for each job. It restores a snapshot of Python with NumPy, then gives up its only permission."""

import contextlib
import functools
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from pyport.bridge.locate import Installation
from pyport.errors import PyportError
from pyport.resources import PACKAGE
from pyport.sandbox import limits, processes
from pyport.sandbox.job import Ended, Job
from pyport.sandbox.scratch import Scratch
from pyport.sandbox.settings import NoConfinement
from pyport.sandbox.wasm import location

# JavaScript cannot be made from text, so a hand-in that finds a way out of Python has only our functions to call.
NO_NEW_JAVASCRIPT = "--disallow-code-generation-from-strings"
# Optimising WebAssembly takes longer than most hand-ins run, so it waits for code that is very hot.
_OPTIMISE_LATE = "--wasm-tiering-budget=2000000000"
_SLOWNESS = 4  # roughly, while it is not optimised
_LOADED_MEGABYTES = 64  # of WebAssembly's memory, which Python and NumPy take
_MOST_MEGABYTES = 4096  # that WebAssembly can address
_DENO_MEGABYTES = 640  # beside that: Deno, compiled code, the libraries' files and the scratch folder


class WasmEngine:
    kind = "wasm"
    starts_octave = False

    def __init__(self, allowed: limits.Limits, scratch: Scratch, home: Path | None = None) -> None:
        self._limits, self._scratch, self._home = allowed, scratch, home or location.installed()
        self._megabytes = min(allowed.megabytes + _LOADED_MEGABYTES, _MOST_MEGABYTES)
        self._waiting: subprocess.Popen[bytes] | None = self._spawn()

    def libraries(self) -> list[str]:
        return [str(self._home)]

    def preload(self, libraries: Sequence[str]) -> None:
        """Nothing runs here before a job does."""

    def launch(self, preload: Sequence[str], octave: Installation | None) -> Job:
        process, self._waiting = self._waiting or self._spawn(), None
        job = Job.of(process, process.stdout)
        job.slowness = _SLOWNESS
        job.most_threads = float("inf")  # they are all Deno's
        job.most_memory = (self._megabytes + _DENO_MEGABYTES) * 2**20
        order = {
            "guest": _guest(),
            "canary": str(self._scratch.canary),
            "seconds": self._limits.seconds_in_all + 2,
            "fileBytes": limits.MAX_FILE_BYTES,
            "scratchBytes": limits.MAX_SCRATCH_BYTES,
            "scratchFiles": limits.MAX_SCRATCH_FILES,
            "overfullStatus": limits.OVERFULL_STATUS,
        }
        with contextlib.suppress(Ended):  # its first reply will be missed too
            job.send(json.dumps(order).encode())
        return job

    def failure_to_start(self, breach: str) -> PyportError:
        if breach:
            return NoConfinement(f"The WebAssembly sandbox does not hold on this system ({breach}).")
        return PyportError(f"The WebAssembly sandbox in {self._home} did not start. Run `pyport install-wasm`.")

    def close(self) -> None:
        if self._waiting:
            self._waiting.kill()
            self._waiting.communicate()

    def _spawn(self) -> "subprocess.Popen[bytes]":
        flags = f"--v8-flags={NO_NEW_JAVASCRIPT},{_OPTIMISE_LATE},--wasm-max-mem-pages={self._megabytes * 16}"
        # No folder can be made below a file, so Deno keeps its caches and its web storage in memory or not at all.
        environment = location.QUIET_DENO | {"DENO_DIR": str(self._scratch.canary / "deno")}
        command = location.deno_command("serve.mjs", flags)
        process = processes.spawn(command, self._home, environment, stdout=subprocess.PIPE)
        if sys.platform == "linux":
            import resource

            for name in ("CPU", "CORE"):  # these hold even if pyport is killed
                with contextlib.suppress(OSError, ValueError):
                    most = self._limits.resources()[name]
                    resource.prlimit(process.pid, getattr(resource, f"RLIMIT_{name}"), (most, most))
        return process


@functools.cache
def _guest() -> dict[str, str]:
    return {file.name: file.read_text(encoding="utf-8") for file in (PACKAGE / "guest").glob("*.py")}

"""The native sandbox: a launcher loads NumPy once, and forks a child for each job, which Linux confines.

With --trust it confines nothing, and works on any system.
"""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pyport.bridge.locate import Installation
from pyport.errors import Interrupted, PyportError
from pyport.resources import PACKAGE
from pyport.sandbox import linux, processes
from pyport.sandbox.job import FROM_OUTSIDE, Job
from pyport.sandbox.scratch import Scratch
from pyport.sandbox.settings import Settings

# Loads the guest under a name of its own, without putting pyport on the path.
_BOOT = (
    "import sys; sys.version_info >= (3, 7) or sys.exit(sys.stdout.write('{\"outdated\": true}'));"
    "g = sys.modules['_guest'] = type(sys)('_guest'); g.__path__ = sys.argv[1:2]; "
    "__import__('_guest.launch'); sys.modules['_guest.launch'].main()"
)
_OCTAVE_MEGABYTES = 1024  # of address space that Octave's own libraries take


class NativeEngine:
    kind = "native"

    def __init__(self, settings: Settings, scratch: Scratch) -> None:
        self._limits, self._scratch = settings.limits, scratch
        self._python = _interpreter(settings.python)
        hidden = [str(PACKAGE), str(scratch.canary), *settings.hidden]
        self._ruleset = None if settings.trust else linux.Ruleset(hidden)
        can_fork = sys.platform == "linux" and hasattr(os, "fork")
        self._sockets = socket.socketpair() if can_fork else None
        self._launcher: subprocess.Popen[bytes] | None = self._spawn_launcher()
        self._hello: dict[str, Any] = {}
        self._greeted = False
        self._jobs_started = 0
        self._octaves: set[Installation] = set()

    @property
    def starts_octave(self) -> bool:
        return bool(self._sockets or self._ruleset)

    def libraries(self) -> list[str]:
        self._greet()
        return sorted(self._hello["paths"])

    def preload(self, libraries: Sequence[str]) -> None:
        self._tell({"preload": list(libraries)})

    def launch(self, preload: Sequence[str], octave: Installation | None) -> Job:
        launcher = self._greet()
        if octave and self._ruleset and octave not in self._octaves:
            self._octaves.add(octave)
            self._ruleset.allow_reading(_octave_files(octave))
        sockets = self._sockets
        order = {
            "socket": sockets and sockets[1].fileno(),
            # One hand-in loads its own libraries just as fast; from the second on, they are shared.
            "preload": list(preload) if self._jobs_started else [],
            "folder": str(self._scratch.folder),
            "canary": str(self._scratch.canary),
            "limits": self._limits.resources(_OCTAVE_MEGABYTES if octave else 0),
            "ruleset": self._ruleset and self._ruleset.descriptor,
            "filter": self._ruleset and linux.system_call_filter(),
            "command": octave and octave.command,
            "environment": octave and octave.environment,
        }
        self._jobs_started += 1
        self._tell(order)
        if sockets:
            return self._fork(sockets[0])
        self._launcher, self._greeted = None, False
        return Job.of(launcher, launcher.stdout)

    def failure_to_start(self, breach: str) -> PyportError:
        if not self._ruleset:
            return PyportError("A Python process could not be started.")
        return linux.NoNativeSandbox(breach or "the kernel refused the rules")

    def close(self) -> None:
        if self._launcher:
            self._dismiss(self._launcher)
        for end in self._sockets or ():
            end.close()
        if self._ruleset:
            os.close(self._ruleset.descriptor)

    def _reap(self) -> int | None:
        self._tell("finish")
        try:
            status: int = self._hear()
        except Interrupted:
            return FROM_OUTSIDE[0]
        return status

    def _dismiss(self, launcher: "subprocess.Popen[bytes]") -> None:
        """It reaps its last child when its input ends."""
        if not self._jobs_started:
            launcher.kill()
        try:
            launcher.communicate(timeout=0.3)
        except (subprocess.TimeoutExpired, OSError, ValueError):
            launcher.kill()
            launcher.wait()

    def _spawn_launcher(self) -> "subprocess.Popen[bytes]":
        shared = [self._sockets[1].fileno()] if self._sockets else []
        shared += [self._ruleset.descriptor] if self._ruleset else []
        command = [self._python, "-c", _BOOT, str(PACKAGE / "guest"), str(self._scratch.root)]
        return processes.spawn(command, self._scratch.folder, {}, stdout=subprocess.PIPE, pass_fds=shared)

    def _greet(self) -> "subprocess.Popen[bytes]":
        """Wait until the launcher has loaded, and allow reading its libraries."""
        launcher = self._launcher = self._launcher or self._spawn_launcher()
        if self._greeted:
            return launcher
        if self._ruleset:
            linux.system_call_filter()  # built while the launcher is still loading
        first, self._hello = not self._hello, self._hear()
        if "outdated" in self._hello:
            raise PyportError(f"{self._python} is older than 3.7. Leave out --python: pyport reads Python 2 itself.")
        if "error" in self._hello:
            raise PyportError(f"{self._python} cannot run hand-ins, which need NumPy: {self._hello['error']}")
        if first and self._ruleset:
            self._ruleset.hide(os.path.join(folder, "pyport") for folder in self._hello["paths"])
            self._ruleset.allow_reading([*linux.SYSTEM, *self._hello["paths"]])
            self._ruleset.allow_writing(str(self._scratch.folder))
            self._ruleset.allow_writing(os.devnull)
        self._greeted = True
        return launcher

    def _tell(self, message: object) -> None:
        if self._launcher and self._launcher.stdin:
            with contextlib.suppress(OSError):  # _hear reports a launcher that has gone
                self._launcher.stdin.write(json.dumps(message).encode() + b"\n")
                self._launcher.stdin.flush()

    def _hear(self) -> Any:
        launcher = self._launcher
        try:
            return json.loads(launcher.stdout.readline() if launcher and launcher.stdout else "")
        except ValueError:
            if launcher and self._was_killed(launcher):
                raise Interrupted from None
            raise PyportError(f"{self._python} stopped, or is not a Python.") from None

    def _was_killed(self, launcher: "subprocess.Popen[bytes]") -> bool:
        """If so, the next job gets a new launcher, and nothing that was meant for this one."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            launcher.wait(1)
        if launcher.returncode not in FROM_OUTSIDE:
            return False
        self._dismiss(launcher)
        self._launcher, self._greeted = None, False
        if self._sockets:
            for end in self._sockets:
                end.close()
            self._sockets = socket.socketpair()
        return True

    def _fork(self, control: socket.socket) -> Job:
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        socket.send_fds(control, [b"."], [their_input, their_output])
        os.close(their_input)
        os.close(their_output)
        try:
            pid = self._hear()
        except Interrupted:
            os.close(requests)
            os.close(replies)
            raise
        return Job(pid, os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), self._reap)


def _interpreter(python: str | None) -> str:
    """The program itself, given it or its environment's folder."""
    if python is None:
        return sys.executable
    for candidate in (python, f"{python}/bin/python", f"{python}/Scripts/python", f"{python}/python"):
        if found := shutil.which(candidate):
            with open(found, "rb") as file:
                is_shim = file.read(2) == b"#!"
            if is_shim:  # pyenv's and the like need the user's environment, which hand-ins do not get
                asking = [found, "-c", "import sys; print(sys.executable)"]
                found = subprocess.run(asking, capture_output=True, text=True, check=False).stdout.strip() or found
            return os.path.abspath(found)
    raise PyportError(f"--python {python}: there is no such program.")


def _octave_files(octave: Installation) -> list[str]:
    executable = octave.executable.resolve()
    files: Iterable[Path] = [executable, *executable.parent.glob("octave*")]
    if (octave.prefix / "share/octave").is_dir():
        files = [
            *files,
            *(octave.prefix / name for name in ("lib", "lib64", "libexec/octave", "share/octave")),
        ]
    return ["/usr/share/octave", *map(str, files)]

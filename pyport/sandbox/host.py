"""The sandbox: it starts one job at a time, each in a fresh process with an empty scratch folder."""

import contextlib
import json
import os
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pyport.bridge.locate import Installation
from pyport.errors import Interrupted, PyportError
from pyport.resources import PACKAGE
from pyport.sandbox import linux
from pyport.sandbox.job import FROM_OUTSIDE, Ended, Job
from pyport.sandbox.limits import TICK, Limits

# Loads the guest under a name of its own, without putting pyport on the path.
_BOOT = (
    "import sys; sys.version_info >= (3, 7) or sys.exit(sys.stdout.write('{\"outdated\": true}'));"
    "g = sys.modules['_guest'] = type(sys)('_guest'); g.__path__ = sys.argv[1:2]; "
    "__import__('_guest.launch'); sys.modules['_guest.launch'].main()"
)
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")
_OCTAVE_MEGABYTES = 1024  # of address space that Octave's own libraries take


@dataclass(frozen=True)
class Settings:
    python: str | None = None
    trust: bool = False
    limits: Limits = field(default_factory=Limits)
    hidden: tuple[str, ...] = ()  # kept unreadable even if they lie among the libraries


class Sandbox:
    """Python starts loading as soon as this is made, while the caller gets on with other things."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.limits = settings, settings.limits
        self._python = _interpreter(settings.python)
        self._ruleset = None if settings.trust else linux.Ruleset([str(PACKAGE), *settings.hidden])
        self._root = Path(tempfile.mkdtemp(prefix="pyport-"))
        self.scratch = self._root / "scratch"
        self.scratch.mkdir()
        can_fork = sys.platform == "linux" and hasattr(os, "fork")
        self._sockets = socket.socketpair() if can_fork else None
        self._launcher: subprocess.Popen[bytes] | None = self._spawn_launcher()
        self._hello: dict[str, Any] = {}
        self._greeted = False
        self._own_process: subprocess.Popen[bytes] | None = None
        self._job: Job | None = None
        self._jobs_started = 0
        self._octaves: set[Installation] = set()
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def libraries(self) -> list[str]:
        """The folders from which hand-ins import."""
        self._greet()
        return sorted(self._hello["paths"])

    def start(self, preload: Sequence[str] = (), octave: Installation | None = None) -> Job:
        """A new Python that serves calls or, if one is given, a new Octave."""
        if self._closed.is_set():
            raise PyportError("The run was stopped.")
        if octave and not (self._sockets or self._ruleset):
            process = self._spawn(octave.command, octave.environment, stderr=subprocess.PIPE)
            return self._adopt(process, process.stderr)
        launcher = self._greet()
        if octave and self._ruleset and octave not in self._octaves:
            self._octaves.add(octave)
            self._ruleset.allow_reading(_octave_files(octave))
        sockets = self._sockets
        order = {
            "socket": sockets and sockets[1].fileno(),
            # One hand-in loads its own libraries just as fast; from the second on, they are shared.
            "preload": list(preload) if self._jobs_started else [],
            "folder": str(self.scratch),
            "limits": self.settings.limits.resources(_OCTAVE_MEGABYTES if octave else 0),
            "ruleset": self._ruleset and self._ruleset.descriptor,
            "filter": self._ruleset and linux.system_call_filter(),
            "command": octave and octave.command,
            "environment": octave and octave.environment,
        }
        self._jobs_started += 1
        self._tell(order)
        if sockets:
            job = self._fork(sockets[0])
        else:
            self._launcher, self._greeted = None, False
            job = self._adopt(launcher, launcher.stdout)
        try:
            job.allow(30)
            job.receive(100)
        except Ended as ended:
            if self.finish(grace=True) in FROM_OUTSIDE or ended.cause == "paused":
                raise Interrupted from None
            raise (
                PyportError("A Python process could not be started.")
                if self.settings.trust
                else linux.NoConfinement("the kernel refused the rules")
            ) from None
        return job

    def finish(self, grace: bool = False) -> int | None:
        """End the job with all that it started, empty the scratch folder, and give its exit status.

        A job that has closed its pipe is given a moment's `grace` to end, so that the status is its own.
        """
        with self._lock:
            job, self._job = self._job, None
        status: int | None = None
        if job:
            lingers = grace and not job.ends_soon()
            job.kill()
            for pipe in (job.requests, job.replies):
                with contextlib.suppress(OSError):
                    pipe.close()
            if self._own_process:
                status, self._own_process = self._own_process.wait(), None
            elif not self._closed.is_set():
                self._tell("finish")
                try:
                    status = self._hear()
                except Interrupted:
                    status = FROM_OUTSIDE[0]
            status = 0 if lingers else status
        for entry in list(os.scandir(self.scratch)) if self.scratch.is_dir() else []:
            _remove(entry.path)
        return status

    def interrupt(self) -> None:
        """Stop the running job and start no other. Any thread may call this."""
        self._closed.set()
        with self._lock:
            if self._job:
                self._job.kill()

    def close(self) -> None:
        self.interrupt()
        self.finish()
        if self._launcher:
            self._dismiss(self._launcher)
        for end in self._sockets or ():
            end.close()
        if self._ruleset:
            os.close(self._ruleset.descriptor)
        _remove(str(self._root))

    def _dismiss(self, launcher: "subprocess.Popen[bytes]") -> None:
        """It reaps its last child when its input ends."""
        if not self._jobs_started:
            launcher.kill()
        try:
            launcher.communicate(timeout=0.3)
        except (subprocess.TimeoutExpired, OSError, ValueError):
            launcher.kill()
            launcher.wait()

    def _spawn(self, command: list[str], extra: dict[str, str], **options: Any) -> "subprocess.Popen[bytes]":
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(self.scratch))
        environment |= dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        environment |= {"PATH": os.defpath, "LANG": "C.UTF-8", "MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"}
        environment |= {"PYTHONUSERBASE": site.getuserbase(), **extra}
        streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        try:
            return subprocess.Popen(
                command, cwd=self.scratch, env=environment, start_new_session=True, **streams | options
            )
        except OSError as error:
            raise PyportError(f"{command[0]} could not be started: {error.strerror}") from None

    def _spawn_launcher(self) -> "subprocess.Popen[bytes]":
        shared = [self._sockets[1].fileno()] if self._sockets else []
        shared += [self._ruleset.descriptor] if self._ruleset else []
        command = [self._python, "-c", _BOOT, str(PACKAGE / "guest"), str(self._root)]
        return self._spawn(command, {}, stdout=subprocess.PIPE, pass_fds=shared)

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
            self._ruleset.allow_writing(str(self.scratch))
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
        return self._watched(Job(pid, os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), lambda: _kill(pid)))

    def _adopt(self, process: "subprocess.Popen[bytes]", replies: Any) -> Job:
        assert process.stdin
        self._own_process = process
        return self._watched(Job(process.pid, process.stdin, replies, lambda: _kill(process.pid)))

    def _watched(self, job: Job) -> Job:
        with self._lock:
            self._job = job
            if self._closed.is_set():
                job.kill()
        return job

    def _watch(self) -> None:
        while not self._closed.wait(TICK):
            with self._lock:  # the job is not reaped meanwhile, so its id cannot be reused
                if self._job:
                    self._job.inspect(self.scratch, self.settings.limits)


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


def _kill(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(pid)], capture_output=True, check=False)
        return
    for target in (pid, -pid):
        with contextlib.suppress(OSError):
            os.kill(target, signal.SIGKILL)


def _remove(path: str) -> None:
    try:
        (shutil.rmtree if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):  # nested too deeply for rmtree, or made without permissions
        if os.name == "posix":
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, path], capture_output=True, check=False)

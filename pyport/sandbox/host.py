"""The sandbox: it starts one job at a time, each in a fresh process with an empty scratch folder.

An engine, native or WebAssembly, makes the process and confines it. The choice of engine and the watch are here.
"""

import contextlib
import json
import subprocess
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Protocol, Self, TypeVar

from pyport.bridge.locate import Installation
from pyport.errors import Interrupted, PyportError
from pyport.sandbox import processes
from pyport.sandbox.job import FROM_OUTSIDE, Ended, Job
from pyport.sandbox.limits import TICK
from pyport.sandbox.linux import NoNativeSandbox
from pyport.sandbox.native import NativeEngine
from pyport.sandbox.scratch import DiskFull, Scratch
from pyport.sandbox.settings import NoConfinement
from pyport.sandbox.settings import Settings as Settings

T = TypeVar("T")


class OctaveUnconfined(PyportError):
    """Octave was asked for, in a sandbox that cannot confine it."""


class Engine(Protocol):
    kind: str

    @property
    def starts_octave(self) -> bool: ...

    def libraries(self) -> list[str]: ...

    def preload(self, libraries: Sequence[str]) -> None: ...

    def launch(self, preload: Sequence[str], octave: Installation | None) -> Job:
        """A job whose first reply is "ready", or else what it could still do to the canary."""

    def failure_to_start(self, breach: str) -> PyportError: ...

    def close(self) -> None: ...


class Sandbox:
    """Python starts loading as soon as this is made, while the caller gets on with other things."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.limits = settings, settings.limits
        self._scratch = Scratch()
        self.scratch = self._scratch.folder
        try:
            self._engine = self._first_engine()
        except BaseException:
            self._scratch.remove()
            raise
        self._is_proven = False
        self._job: Job | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def kind(self) -> str:
        """Either "native" or "wasm". It is certain once a job has started."""
        return self._engine.kind

    @property
    def confines_octave(self) -> bool:
        return self.kind == "native" and not self.settings.trust

    def libraries(self) -> list[str]:
        """The folders from which hand-ins import."""
        return self._with_fallback(lambda: self._engine.libraries())

    def expect(self, sources: Iterable[bytes]) -> None:
        """Begin to load pandas if this code plainly uses it, since that takes longer than all the rest of a check."""
        if any(b"pandas" in source and b"read_csv" in source for source in sources):
            self._engine.preload(["pandas"])

    def start(self, preload: Sequence[str] = (), octave: Installation | None = None) -> Job:
        """A new Python that serves calls or, if one is given, a new Octave."""
        if self._closed.is_set():
            raise PyportError("The run was stopped.")
        return self._with_fallback(lambda: self._start(preload, octave))

    def for_own_octave(self, action: Callable[["Sandbox"], T]) -> T:
        """Run the user's own Octave files in this sandbox or, if it cannot start Octave, as run_own_code does."""
        with contextlib.suppress(OctaveUnconfined):
            return action(self)
        return run_own_code(self.settings, action)

    def finish(self, grace: bool = False) -> int | None:
        """End the job with all that it started, empty the scratch folder, and give its exit status.

        A job that has closed its pipe is given a moment's `grace` to end, so that the status is its own.
        If the disk is full, nothing that the job did can be believed, and this raises DiskFull.
        """
        with self._lock:
            job, self._job = self._job, None
        status: int | None = None
        if job:
            lingers = grace and not job.ends_soon()
            job.stop()
            if not self._closed.is_set() or job.is_our_child:
                status = job.reap()
            status = 0 if lingers else status
        was_full = job and (job.cause == "disk full" or not self._scratch.has_room())
        self._scratch.empty()
        if was_full and not self._closed.is_set():
            raise DiskFull(self._scratch.root.parent)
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
        self._engine.close()
        self._scratch.remove()

    def _first_engine(self) -> Engine:
        if self.settings.kind == "wasm":
            from pyport.sandbox.wasm.engine import WasmEngine

            return WasmEngine(self.settings.limits, self._scratch)
        try:
            return NativeEngine(self.settings, self._scratch)
        except NoNativeSandbox as lack:
            return self._instead_of_native(lack)

    def _instead_of_native(self, lack: NoNativeSandbox) -> Engine:
        from pyport.sandbox.wasm.engine import WasmEngine

        if self.settings.kind == "native":
            raise lack
        preface = f"Hand-ins cannot be confined natively here ({lack.cause})."
        if self.settings.python:
            raise NoConfinement(f"{preface} Leave out --python, to use the WebAssembly sandbox, or pass --trust.")
        try:
            return WasmEngine(self.settings.limits, self._scratch)
        except NoConfinement as error:
            raise NoConfinement(f"{preface} {error} For your own code, or in a container, pass --trust.") from None

    def _with_fallback(self, action: Callable[[], T]) -> T:
        """Some systems show only at the first job that the native sandbox does not hold."""
        try:
            return action()
        except NoNativeSandbox as lack:
            if self._is_proven:
                raise
            native, self._engine = self._engine, self._instead_of_native(lack)
            native.close()
            return action()

    def _start(self, preload: Sequence[str], octave: Installation | None) -> Job:
        if octave and not self._engine.starts_octave:
            if not self.settings.trust:
                raise OctaveUnconfined("The WebAssembly sandbox cannot confine Octave.")
            process = processes.spawn(octave.command, self.scratch, octave.environment, stderr=subprocess.PIPE)
            return self._watched(Job.of(process, process.stderr))
        job = self._watched(self._engine.launch(preload, octave))
        try:
            job.allow(30)
            word = json.loads(job.receive(1000))
        except Ended as ended:
            if self.finish(grace=True) in FROM_OUTSIDE or ended.cause == "paused":
                raise Interrupted from None
            raise self._engine.failure_to_start("") from None
        if word != "ready":
            self.finish()
            raise self._engine.failure_to_start(f"a trial process could still {word}")
        self._is_proven = True
        return job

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
                    self._job.inspect(self._scratch, self.settings.limits)


def run_own_code(settings: Settings, action: Callable[[Sandbox], T]) -> T:
    """For the user's own Octave files: in the native sandbox where there is one, and elsewhere unconfined."""
    native = replace(settings, kind="native", python=None)
    try:
        with Sandbox(native) as sandbox:
            return action(sandbox)
    except NoNativeSandbox:
        with Sandbox(replace(native, trust=True)) as sandbox:
            return action(sandbox)

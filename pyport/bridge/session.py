"""A live Octave, through oct2py, for .m files that you trust."""

import contextlib
import os
import pickle
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from pyport.bridge import mfile, protocol
from pyport.bridge.locate import FLAGS, require_octave
from pyport.bridge.protocol import OctaveError, Scope
from pyport.errors import PyportError
from pyport.resources import ORIGINALS


class Octave:
    """One Octave session that knows the originals. It starts at the first call, and again after a timeout.

    Arrays come back with Octave's own size, so a scalar is 1 x 1. Several outputs come back as a tuple.
    """

    def __init__(self, timeout: float = 120) -> None:
        self.installation = require_octave()
        self.timeout = timeout
        # Snap and Flatpak builds see the home folder, but not the usual temporary one.
        packaged = {"snap", "flatpak"} & set(self.installation.executable.parts)
        self._temporary = tempfile.TemporaryDirectory(prefix="pyport-", dir=Path.home() if packaged else None)
        self._folder = Path(self._temporary.name)
        self._opening = protocol.prepare(self._folder)
        self._scopes: dict[tuple[tuple[str, str], ...], Scope] = {}
        self._opened: set[Scope] = set()
        self._relay: subprocess.Popen[bytes] | None = None
        self._pid = 0
        self._lock = threading.RLock()
        self._originals = mfile.read_folder(ORIGINALS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stop()
        self._temporary.cleanup()

    def call(self, name: str, *arguments: Any, nout: int | None = None) -> Any:
        """Call one of the originals, or a function of Octave's own."""
        return self._call(self._originals, name, *arguments, nout=nout)

    def load(self, path: str | os.PathLike[str]) -> Callable[..., Any]:
        """The function in an .m file, as a Python callable. It can call the .m files beside it."""
        file = Path(path)
        if file.suffix != ".m" or not file.is_file():
            raise PyportError(f"{file} is not an .m file that exists.")
        return Loaded(self, mfile.read_folder(file.parent), file.stem)

    def eval(self, code: str) -> str:
        """Run statements, and return what they print. Variables do not outlast the call."""
        return self._run(self._originals, code)[0]

    def replies(self, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
        """Run protocol code beside these .m sources and data files."""
        for name, content in files.items():
            (self._folder / name).write_bytes(content)
        return self._run(sources, code)[1]

    def _call(self, sources: Mapping[str, str], name: str, *arguments: Any, nout: int | None = None) -> Any:
        signature = mfile.signature(sources.get(name, ""))
        names = signature.outputs if signature else ("ans",)
        nout = len(names) if nout is None else nout
        replies = self._run(sources, protocol.call(f"@{name}", nout), *map(_sendable, arguments))[1]
        values = [v.copy() if isinstance(v, np.ndarray) else v for v in protocol.outputs(replies[-1], names)]
        if len(values) < nout:
            unset = names[len(values)] if len(values) < len(names) else len(values) + 1
            raise OctaveError(f"{name} never set its output {unset}")
        return values[0] if nout == 1 else tuple(values)

    def _run(self, sources: Mapping[str, str], code: str, *arguments: Any) -> tuple[str, list[str]]:
        with self._lock:
            if self._relay is None:
                self._start()
            key = tuple(sources.items())
            if key not in self._scopes:
                self._scopes[key] = protocol.stage(self._folder, len(self._scopes), sources)
            scope = self._scopes[key]
            if scope not in self._opened:
                self._exchange("eval", 0, [scope.opening])
                self._opened.add(scope)
            raw = self._exchange("pyport_run", 1, [scope.name, protocol.guarded(code), *arguments])
        printed, *replies = raw.tobytes()[:-2].decode(errors="replace").split("\n" + protocol.MARK)
        replies = [reply.partition("\n")[0] for reply in replies]
        if len(replies) == 1:
            protocol.outputs(replies[0])  # raises the error, if that is what it holds
        return printed, replies

    def _start(self) -> None:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("OCTAVE", "OCT2PY_"))}
        program = self.installation.executable
        # Octave for Windows brings the Unix commands that it calls.
        tools = [str(self.installation.prefix.parent / "usr/bin")] if sys.platform == "win32" else []
        ours = {
            # On Windows, oct2py keeps the quotes around a path with a space, so it gets the bare name.
            "OCTAVE_EXECUTABLE": shlex.join([program.name, *FLAGS]),
            "PATH": os.pathsep.join([str(program.parent), *tools, os.environ.get("PATH", os.defpath)]),
            "OCT2PY_LOAD_OCTAVERC": "false",
            "OCT2PY_BACKEND": "disable",
            **dict.fromkeys(("OCT2PY_TEMP_DIR", "TMPDIR", "TEMP"), str(self._folder)),
        }
        with (self._folder / "relay.log").open("wb") as log:
            self._relay = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("relay.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self._folder,
                env=inherited | self.installation.environment | ours,
                start_new_session=True,
            )
        self._pid = int(self._exchange(seconds=120))
        self._exchange("eval", 0, [self._opening])

    def _exchange(self, *request: Any, seconds: float | None = None) -> Any:
        relay = self._relay
        assert relay
        assert relay.stdin
        assert relay.stdout
        # oct2py's own timeout starts again at every printed line.
        deadline = threading.Timer(seconds or self.timeout, relay.kill)
        deadline.start()
        try:
            if request:
                pickle.dump(request, relay.stdin)
                relay.stdin.flush()
            return pickle.load(relay.stdout)
        except BaseException as error:
            late = deadline.finished.is_set() or relay.poll() == -9
            self._stop()
            if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise
            if late:
                raise PyportError(f"Octave did not answer within {self.timeout:g} s.") from None
            log = (self._folder / "relay.log").read_text(errors="replace").splitlines()
            cause = next((line for line in log if "Error: " in line and not line.startswith(" ")), "")
            raise PyportError(f"Octave ({self.installation.executable}) stopped. {cause}") from None
        finally:
            deadline.cancel()

    def _stop(self) -> None:
        relay, self._relay = self._relay, None
        if self._pid:
            with contextlib.suppress(OSError):
                if sys.platform == "win32":
                    os.kill(self._pid, signal.SIGTERM)
                else:
                    os.killpg(self._pid, signal.SIGKILL)
        if relay:
            relay.kill()
            relay.communicate()
        self._pid = 0
        self._opened.clear()


@dataclass(frozen=True, eq=False)
class Loaded:
    """The function in an .m file. Its sources guide assert_parity to a faulty line."""

    session: Octave
    sources: Mapping[str, str]
    name: str

    def __call__(self, *arguments: Any, nout: int | None = None) -> Any:
        return self.session._call(self.sources, self.name, *arguments, nout=nout)


def cell_of(arguments: Sequence[Any]) -> str:
    """An expression for these arguments, as a call would send them."""
    return protocol.literal(tuple(map(_doubles, arguments)))


def _sendable(value: Any) -> Any:
    """A double array for oct2py to carry, or else the text that builds the value."""
    value = _doubles(value)
    plain = isinstance(value, np.ndarray) and value.dtype == np.float64 and value.size
    return value if plain else protocol.literal(value)


def _doubles(value: Any) -> Any:
    """Python's integers mean Octave's doubles: with an int64, 1/3 would be 0."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {key: _doubles(item) for key, item in value.items()}
    if isinstance(value, tuple) or (isinstance(value, list) and any(isinstance(v, str | dict) for v in value)):
        return tuple(map(_doubles, value))
    array = protocol.as_array(value)
    return array.astype(np.float64) if array.dtype.kind in "iuf" else array

"""One hand-in's Octave process and its files. The process starts when it is needed, and again if it has ended."""

import base64
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pyport.bridge import protocol
from pyport.handin.code import Code
from pyport.handin.octave_source import stem_of
from pyport.running.ending import failure_of, untrusted
from pyport.running.model import Failure
from pyport.running.octave import process
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended, Job
from pyport.sandbox.limits import MAX_SCRATCH_FILES

_USUAL_FILES = 30  # in one scope
_MOST_DATA_FILES = 200
_HELPERS = Path(__file__).with_name("helpers")


class Workplace:
    def __init__(self, sandbox: Sandbox, code: Code) -> None:
        self._sandbox, self._code, self._seconds = sandbox, code, sandbox.settings.limits.seconds
        self.job: Job | None = None
        self._scopes: dict[object, protocol.Scope] = {}
        self._offered: dict[str, str] = {}  # the staged path of each data file

    def close(self) -> None:
        self.job = None
        self._sandbox.finish()

    def failure(self, ended: Ended) -> Failure:
        self.job = None
        return failure_of(self._sandbox, ended)

    @property
    def is_crowded(self) -> bool:
        """Whether our own staged files take up half of what a process may leave in its folder."""
        counts = (len(key) + 3 if isinstance(key, frozenset) else _USUAL_FILES for key in self._scopes)
        return self.job is not None and sum(counts) > MAX_SCRATCH_FILES // 2

    def offer(self, scope: protocol.Scope, data: Mapping[str, bytes]) -> dict[str, str]:
        """The path of each data file, with these in place of the hand-in's."""
        paths = {name: str(scope.folder / _file_name(k, name)) for k, name in enumerate(data)}
        if data:
            self._run("".join(_writing(paths[name], content) for name, content in data.items()))
        return self._offered | paths

    def _run(self, code: str) -> None:
        self.request(code, self._seconds, 2**20, lambda _: None)

    def stage(self, files: Mapping[str, str]) -> protocol.Scope:
        """Octave writes the files itself, since we write nothing into a folder that a running hand-in can change."""
        keeps_state = any("persistent" in text for text in files.values())
        key = object() if keeps_state else frozenset(files.items())
        self._start()
        if key not in self._scopes:
            scope = protocol.Scope.numbered(self._sandbox.scratch, len(self._scopes))
            private = scope.folder / "private"
            code = "".join(f"__mkdir__({protocol.quote(str(folder))});" for folder in (scope.folder, private))
            code += _writing(str(scope.folder / f"{scope.name}.m"), scope.source.encode())
            code += "".join(_writing(str(private / f"{name}.m"), text.encode()) for name, text in files.items())
            self._run(code + scope.opening)
            self._scopes[key] = scope
        return self._scopes[key]

    def _start(self) -> None:
        if self.job is None:
            self._scopes.clear()
            text = "".join(self._code.texts.values()).lower()
            likeliest = sorted(self._code.data, key=lambda n: (n != self._code.main_data, stem_of(n) not in text))
            names = {name: f"pyport_data/{_file_name(k, name)}" for k, name in enumerate(likeliest[:_MOST_DATA_FILES])}
            files = {path: self._code.data[name] for name, path in names.items()}
            files |= {f"pyport_helpers/{file.name}": file.read_bytes() for file in _HELPERS.glob("*.m")}
            self.job = process.start(self._sandbox, files)
            # Or Octave 10 may read a new file a second time, and forget its persistent variables.
            self.job.send(b"ignore_function_time_stamp('all');")
            self._offered = {name: str(self._sandbox.scratch / path) for name, path in names.items()}

    def request(self, code: str, seconds: float, most_bytes: int, take: Callable[[Mapping[str, Any]], None]) -> None:
        """Run code, and pass on each event that it reports."""
        assert self.job
        self.allow(seconds)
        self.job.send(f"try, {code} catch, pyport_reply('broken'); end; pyport_reply('end');".encode())
        while (reply := process.receive(self.job, most_bytes)) != "end":
            most_bytes -= len(reply) + 100
            with untrusted():
                take(json.loads(reply))

    def allow(self, seconds: float) -> None:
        assert self.job
        self.job.allow(seconds)


def _file_name(number: int, name: str) -> str:
    """An ASCII name with the same suffix, by which some readers choose the format."""
    suffix = name.rpartition(".")[2]
    return f"{number}.{suffix if suffix.isascii() and suffix.isalnum() else 'txt'}"


def _writing(path: str, content: bytes) -> str:
    padded = base64.b64encode(content + bytes(-len(content) % 8)).decode()  # Octave decodes whole doubles
    return f"pyport_write({protocol.quote(path)}, '{padded}', {len(content)});"

"""The runner that uses the sandbox, for either language."""

from collections.abc import Mapping
from dataclasses import dataclass

from pyport.handin.code import Code
from pyport.handin.python import PythonCode
from pyport.running.model import Session
from pyport.running.python import PythonSession
from pyport.sandbox.host import Sandbox
from pyport.sandbox.limits import Limits


@dataclass(frozen=True)
class SandboxRunner:
    sandbox: Sandbox

    @property
    def limits(self) -> Limits:
        return self.sandbox.settings.limits

    def open(self, code: Code) -> Session:
        if isinstance(code, PythonCode):
            return PythonSession(self.sandbox, code)
        from pyport.running.octave import OctaveSession

        return OctaveSession(self.sandbox, code)

    def replies(self, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
        from pyport.running import reference

        return reference.replies(self.sandbox, sources, files, code)

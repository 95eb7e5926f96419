"""Run a reference in Octave, confined wherever the system can do that."""

from collections.abc import Mapping

from pyport.bridge import protocol
from pyport.errors import PyportError
from pyport.running.ending import failure_of
from pyport.running.octave import process
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended

_MOST_ANSWER_BYTES = 512 * 2**20


def replies(sandbox: Sandbox, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
    """The replies of protocol code that runs beside these .m sources and data files."""
    return sandbox.for_own_octave(lambda own: _replies(own, sources, files, code))


def _replies(sandbox: Sandbox, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
    seconds = sandbox.settings.limits.seconds
    found: list[str] = []
    try:
        job = process.start(sandbox, files)
        scope = protocol.stage(sandbox.scratch, 0, sources)
        job.send(f"{scope.opening} {scope.run(code)} pyport_reply('end');".encode())
        while True:
            job.allow(seconds)
            reply = process.receive(job, _MOST_ANSWER_BYTES - sum(map(len, found)))
            if reply == "end":
                return found
            found.append(reply)
    except Ended as ended:
        failure = failure_of(sandbox, ended)
        cause = f"a call took more than {seconds:g} s (see --timeout)" if failure.cause == "timeout" else failure.text
        raise PyportError(f"Octave did not finish running the reference: {cause}.") from None
    finally:
        sandbox.finish()

"""Run a reference in Octave, confined wherever the system can do that."""

import re
from collections.abc import Mapping

from pyport.bridge import mfile, protocol
from pyport.errors import CutShort, OutOfTime
from pyport.running.ending import failure_of
from pyport.running.octave import process
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import GRACE, Ended

_MOST_ANSWER_BYTES = 512 * 2**20


def replies(sandbox: Sandbox, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
    """The replies of protocol code that runs beside these .m sources and data files.

    Each has the usual time limit, but those after `protocol.within` share the one that it gives.
    """
    return sandbox.for_own_octave(lambda own: _replies(own, sources, files, code))


def _replies(sandbox: Sandbox, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
    seconds = sandbox.settings.limits.seconds
    deadline: float | None = None  # on the job's CPU clock
    found: list[str] = []
    try:
        job = process.start(sandbox, {**files, **_for_anonymous_functions(sources, code)})
        scope = protocol.stage(sandbox.scratch, 0, sources)
        job.send(f"{scope.opening} {scope.run(code)} pyport_reply('end');".encode())
        while deadline is None or job.seconds < deadline:
            job.allow(seconds if deadline is None else max(deadline - job.seconds - GRACE, 0))
            reply = process.receive(job, _MOST_ANSWER_BYTES - sum(map(len, found)))
            if reply == "end":
                return found
            if reply.startswith(protocol.TIME_LIMIT):
                deadline = job.seconds + float(reply.removeprefix(protocol.TIME_LIMIT))
            else:
                found.append(reply)
    except Ended as ended:
        failure = failure_of(sandbox, ended)
        if deadline is None:
            slow = f"a call took more than {seconds:g} s (see --timeout)"
            cause = slow if failure.cause == "timeout" else failure.text
            raise CutShort(f"Octave did not finish running the reference: {cause}.", found) from None
    finally:
        sandbox.finish()
    raise OutOfTime("Octave did not finish running the reference in time.", found)


def _for_anonymous_functions(sources: Mapping[str, str], code: str) -> dict[str, bytes]:
    """In Octave 7, one that is made by eval cannot see the staged files, but it can see the working folder."""
    own = {name: source for name, source in sources.items() if "pyport_probe" not in source}
    named = set(re.findall(r"\w+", " ".join(re.findall(r"@\(.*", code)))) & set(own)
    return {f"{name}.m": source.encode() for name, source in mfile.needed(own, named).items()}

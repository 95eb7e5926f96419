"""Run a reference in Octave, confined wherever the system can do that."""

import re
from collections.abc import Mapping

from pyport.bridge import mfile, protocol
from pyport.errors import PyportError
from pyport.running.ending import failure_of
from pyport.running.octave import process
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended

_MOST_ANSWER_BYTES = 512 * 2**20
_HURRIED_SECONDS = 1


def replies(sandbox: Sandbox, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
    """The replies of protocol code that runs beside these .m sources and data files.

    After protocol.HURRY, each reply has little time, and one that never comes only ends the list.
    """
    return sandbox.for_own_octave(lambda own: _replies(own, sources, files, code))


def _replies(sandbox: Sandbox, sources: Mapping[str, str], files: Mapping[str, bytes], code: str) -> list[str]:
    seconds, is_hurried = sandbox.settings.limits.seconds, False
    found: list[str] = []
    try:
        job = process.start(sandbox, {**files, **_for_anonymous_functions(sources, code)})
        scope = protocol.stage(sandbox.scratch, 0, sources)
        job.send(f"{scope.opening} {scope.run(code)} pyport_reply('end');".encode())
        while True:
            job.allow(seconds)
            reply = process.receive(job, _MOST_ANSWER_BYTES - sum(map(len, found)))
            if reply == "end":
                return found
            if reply == "hurry":
                seconds, is_hurried = min(seconds, _HURRIED_SECONDS), True
            else:
                found.append(reply)
    except Ended as ended:
        failure = failure_of(sandbox, ended)
        if is_hurried:
            return found
        cause = f"a call took more than {seconds:g} s (see --timeout)" if failure.cause == "timeout" else failure.text
        raise PyportError(f"Octave did not finish running the reference: {cause}.") from None
    finally:
        sandbox.finish()


def _for_anonymous_functions(sources: Mapping[str, str], code: str) -> dict[str, bytes]:
    """In Octave 7, one that is made by eval cannot see the staged files, but it can see the working folder."""
    own = {name: source for name, source in sources.items() if "pyport_probe" not in source}
    named = set(re.findall(r"\w+", " ".join(re.findall(r"@\(.*", code)))) & set(own)
    return {f"{name}.m": source.encode() for name, source in mfile.needed(own, named).items()}

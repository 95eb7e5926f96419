"""Run a reference in Octave, confined wherever the system can do that."""

import re
from collections.abc import Mapping

from pyport.bridge import mfile, protocol
from pyport.errors import CutShort
from pyport.running.ending import failure_of
from pyport.running.octave import process
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import GRACE, Ended

_MOST_ANSWER_BYTES = 512 * 2**20
_HURRIED_SECONDS = 1


def replies(
    sandbox: Sandbox, sources: Mapping[str, str], files: Mapping[str, bytes], code: str, in_all: float | None = None
) -> list[str]:
    """The replies of protocol code that runs beside these .m sources and data files.

    `in_all` is about the most CPU seconds that they may take together, in place of the usual limit on each.
    After protocol.HURRY, each reply has little time, and one that never comes only ends the list.
    """
    return sandbox.for_own_octave(lambda own: _replies(own, sources, files, code, in_all))


def _replies(
    sandbox: Sandbox, sources: Mapping[str, str], files: Mapping[str, bytes], code: str, in_all: float | None
) -> list[str]:
    seconds, is_hurried = sandbox.settings.limits.seconds, False
    found: list[str] = []
    try:
        job = process.start(sandbox, {**files, **_for_anonymous_functions(sources, code)})
        scope = protocol.stage(sandbox.scratch, 0, sources)
        job.send(f"{scope.opening} {scope.run(code)} pyport_reply('end');".encode())
        began = job.seconds
        while True:
            left = seconds + GRACE if in_all is None else in_all - (job.seconds - began)
            if left <= 0:
                raise CutShort("Octave did not finish running the reference in time.", found)
            job.allow(max(left - GRACE, 0))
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
        raise CutShort(f"Octave did not finish running the reference: {cause}.", found) from None
    finally:
        sandbox.finish()


def _for_anonymous_functions(sources: Mapping[str, str], code: str) -> dict[str, bytes]:
    """In Octave 7, one that is made by eval cannot see the staged files, but it can see the working folder."""
    own = {name: source for name, source in sources.items() if "pyport_probe" not in source}
    named = set(re.findall(r"\w+", " ".join(re.findall(r"@\(.*", code)))) & set(own)
    return {f"{name}.m": source.encode() for name, source in mfile.needed(own, named).items()}

"""A confined Octave: starting it, and reading its replies, which are bounded and untrusted."""

from collections.abc import Mapping
from pathlib import Path

from pyport.bridge import protocol
from pyport.bridge.locate import OctaveUnusable, require_octave
from pyport.running.ending import failure_of
from pyport.sandbox.host import Sandbox
from pyport.sandbox.job import Ended, Job

_CONFINEMENT_HINT = (
    " Snap, Flatpak and launcher scripts cannot be confined: run `pyport install-octave` and "
    "set OCTAVE_EXECUTABLE to the path that it prints."
)


def start(sandbox: Sandbox, files: Mapping[str, bytes]) -> Job:
    """A new Octave with our helpers, and with these files in its folder."""
    octave = require_octave("Running .m files needs Octave.")
    sandbox.finish()  # nothing may be written into a folder that a running hand-in can change
    opening = protocol.prepare(sandbox.scratch)
    for name, content in files.items():
        target = Path(sandbox.scratch, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    job = sandbox.start(octave=octave)
    job.allow(30)
    try:
        job.send(f"{opening} pyport_reply('ready');".encode())
        receive(job, 2**20)
    except Ended as ended:
        failure_of(sandbox, ended)  # raises if the machine is to blame
        hint = "" if sandbox.settings.trust else _CONFINEMENT_HINT
        raise OctaveUnusable(f"{octave.executable} did not start.{hint}") from None
    return job


def receive(job: Job, most_bytes: int) -> str:
    """Octave's next reply. Its other output, on the same pipe, counts towards the limit."""
    while not (line := job.receive(most_bytes)).startswith(protocol.MARK.encode()):
        most_bytes -= len(line)
    return line.decode(errors="replace").removeprefix(protocol.MARK).rstrip()

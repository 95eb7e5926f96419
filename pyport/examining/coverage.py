"""Which lines of the original a call reaches, seen through the tracer's breakpoints."""

from collections.abc import Mapping
from dataclasses import replace

from pyport.bridge import protocol
from pyport.errors import PyportError
from pyport.result import Place
from pyport.tracing import octave
from pyport.tracing.log import Log, never_ran
from pyport.tracing.plan import Bounds

_BOUNDS = Bounds(visits=60, close_looks=0, values=1_500)


class Coverage:
    def __init__(self, sources: Mapping[str, str]) -> None:
        lines = octave.plan({f"{name}.m": source for name, source in sources.items()})
        self.plan = [replace(line, before=[], sets=[]) for line in lines]  # no values are wanted
        self.has_branches = any(line.kind in ("if", "while") for line in lines)

    def traced(self, call: str) -> str:
        """Code that gives the call's reply, and then the one that `missed` reads."""
        return octave.traced_call(self.plan, _BOUNDS, call)

    def missed(self, reply: str) -> set[Place]:
        """The lines that surely did not run. A long loop is not watched to its end, so its lines may have."""
        try:
            log = Log.read(protocol.outputs(reply), self.plan)
        except (PyportError, ValueError):
            return set()
        unseen: set[Place] = set()
        for k, _, slot, count in log.entries[:, :4].tolist():
            if slot == 0 and count:
                if len(log.entries) > _BOUNDS.values:
                    return set()
                region = k if self.plan[k].kind == "while" else max(self.plan[k].loop, self.plan[k].function)
                unseen |= {line.place for line in self.plan[region : self.plan[region].last + 1]}
        return set(never_ran(self.plan, [log])) - unseen

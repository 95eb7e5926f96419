"""How many drafts are tried for one function. These are counts, so that a result does not depend on the machine."""

from typing import NamedTuple

SECONDS = 1.5  # for all the functions of one hand-in
SECONDS_IF_MODELLED = 1.0  # for one whose usual mistakes are recognised, and whose long cases have taken time already


class Effort(NamedTuple):
    drafts: int  # in all, for a mistake of which nothing is known
    glance: int  # of the usual remedies of a mistake that was recognised from its numbers
    after_glance: int  # of any kind, if those have failed. The author has been told what is wrong already
    rivals: int  # after a proof, in search of another line that gives one too
    seconds: float = SECONDS  # of CPU time, which only slow code uses up

    @property
    def is_brief(self) -> bool:
        """Whether the trace is left out where it would add little, or take long."""
        return not self.after_glance


# By what a draft costs: a patched Python function, a patched Octave one, or a long run, as of the whole program.
THOROUGH = {
    "python": Effort(1800, 160, 400, 300),
    "octave": Effort(240, 120, 24, 30),
    "program": Effort(24, 24, 8, 4),
}
FOR_A_CLASS = {
    "python": Effort(160, 64, 0, 48, 0.5),
    "octave": Effort(16, 24, 0, 8, 0.5),
    "program": Effort(0, 2, 0, 0, 0.5),
}
FOR_AN_ARGUMENT = 8  # edits of the lines that call a right function wrongly. Each has the whole hand-in judged again

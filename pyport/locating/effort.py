"""How many drafts are tried for one function. These are counts, so that a result does not depend on the machine."""

from typing import NamedTuple


class Effort(NamedTuple):
    drafts: int  # in all, for a mistake of which nothing is known
    glance: int  # of the usual remedies of a mistake that was recognised from its numbers
    after_glance: int  # of any kind, if those have failed. The author has been told what is wrong already
    rivals: int  # after a proof, in search of another line that gives one too


# By what a draft costs: a patched Python function, a patched Octave one, or a run of the whole program.
THOROUGH = {
    "python": Effort(2400, 160, 600, 300),
    "octave": Effort(240, 160, 60, 30),
    "program": Effort(48, 48, 12, 6),
}
FOR_A_CLASS = {
    "python": Effort(192, 96, 0, 48),
    "octave": Effort(32, 32, 0, 8),
    "program": Effort(4, 8, 0, 2),
}

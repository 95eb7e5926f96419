"""Running Octave hand-ins. The files in beside/ are staged with a hand-in's own; those in helpers/ are on the path."""

from pyport.running.octave.session import OctaveSession

__all__ = ["OctaveSession"]

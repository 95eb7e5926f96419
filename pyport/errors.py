"""The errors that commands show without a traceback."""


class PyportError(Exception):
    """Something that the user can put right; the message says what."""


class PyportWarning(UserWarning):
    """Something that the user should know, though the work goes on."""


class CutShort(PyportError):
    """Octave did not finish running the original."""

    def __init__(self, message: str, replies: list[str] | None = None) -> None:
        super().__init__(message)
        self.replies = replies or []  # those that it had given by then


class OutOfTime(CutShort):
    """It stopped in code that was given a time limit of its own, because it might never end."""


class Interrupted(PyportError):
    """The machine, and not the hand-in, stopped a run."""

    def __init__(self, message: str = "A process of pyport's was killed or paused from outside. Run it again.") -> None:
        super().__init__(message)

"""The one error that commands show without a traceback."""


class PyportError(Exception):
    """Something that the user can put right; the message says what."""

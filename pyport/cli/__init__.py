"""The `pyport` command. It runs one of `commands`, and turns what goes wrong into a message and an exit status."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence

from pyport.cli.arguments import parse
from pyport.cli.commands import INTERRUPTED, UNCHECKED
from pyport.cli.terminal import warn
from pyport.errors import PyportError, PyportWarning


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours, and most of what it makes lasts to its end
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = parse(sys.argv[1:] if argv is None else argv)
    run = options.pop("run")
    if "trust" in options:  # judging multiplies no large matrices, and idle BLAS threads slow the hand-in
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", PyportWarning)
            warnings.showwarning = lambda message, *_, **__: warn(message)
            status = int(run(**options))
        sys.stdout.flush()  # a full disk shows only now
        return status
    except PyportError as error:
        warn(error)
    except BrokenPipeError:
        sys.stdout = io.StringIO()  # or Python would try to flush it again on exit
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
        try:
            sys.stdout.flush()
        except OSError:
            sys.stdout = io.StringIO()
    except KeyboardInterrupt:
        warn("stopped")
        return INTERRUPTED
    return UNCHECKED

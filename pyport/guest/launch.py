"""Start jobs: load NumPy once, then fork and confine a child for each hand-in.

This process never sees a hand-in or an answer, so a child inherits nothing worth reading.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import sys

from .channel import send

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(silence, descriptor)
    gc.set_threshold(50_000)  # loading makes many objects and no garbage
    sys.path[:] = [path for path in sys.path if path]
    try:
        from . import restrict, serving  # noqa: F401  (loaded once, for every child)
    except ImportError as error:
        send(replies, {"error": str(error)})
        return
    send(replies, {"paths": _libraries()})
    _preload(["bz2", "gzip", "lzma", "urllib.parse"])  # which np.loadtxt imports at its first call

    for line in iter(requests.readline, b""):
        order = json.loads(line.decode())
        _preload(order["preload"])
        if "socket" not in order:
            continue
        if order["socket"] is None:
            _enter(order, requests, replies)
        channel = _receive_descriptors(order["socket"])
        gc.freeze()  # or the child's first collection copies every page
        pid = os.fork()
        if pid == 0:
            try:
                os.setsid()
                os.close(order["socket"])
                requests.close()
                replies.close()
                _enter(order, os.fdopen(channel[0], "rb"), os.fdopen(channel[1], "wb"))
            finally:
                os._exit(70)
        for descriptor in channel:
            os.close(descriptor)
        if not _supervise(pid, requests, replies):
            break
    import shutil

    shutil.rmtree(sys.argv[2], ignore_errors=True)  # pyport may have been killed
    os._exit(0)  # pyport is waiting, and taking NumPy apart would take a tenth of a whole check


def _libraries() -> list[str]:
    """Where this Python keeps its libraries. Other entries of sys.path may hold someone's own files."""
    prefixes = {sys.prefix, sys.exec_prefix, sys.base_prefix}
    folders = [os.path.join(prefix, name) for prefix in prefixes for name in ("lib", "lib64")]
    return folders + [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]


def _preload(modules: list[str]) -> None:
    for module in modules:
        with contextlib.suppress(Exception):  # the hand-in that needs it will meet the same error, and report it
            __import__(module)


def _receive_descriptors(control: int) -> list[int]:
    import _socket
    import struct

    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, control)
    ancillary = connection.recvmsg(1, _socket.CMSG_SPACE(8))[1]
    connection.detach()
    return list(struct.unpack("2i", ancillary[0][2]))


def _supervise(pid: int, requests: IO[bytes], replies: IO[bytes]) -> bool:
    """Wait for pyport's word, or its death, then end the child and all that it started."""
    try:
        send(replies, pid)
        asked = requests.readline()
    except OSError:
        asked = b""
    for target in (pid, -pid):
        with contextlib.suppress(OSError):
            os.kill(target, 9)
    status = os.waitpid(pid, 0)[1]
    if asked:
        send(replies, -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))
    return bool(asked)


def _enter(order: dict[str, Any], requests: IO[bytes], replies: IO[bytes]) -> None:
    """Become the job. This never returns."""
    from . import restrict, serving

    os.chdir(order["folder"])
    restrict.limit(order["limits"])
    if order["ruleset"] is not None:
        restrict.confine(order["ruleset"], order["filter"])
        breach = restrict.breach(order["canary"])
        if breach:
            send(replies, breach)
            os._exit(1)
    send(replies, "ready")
    if order["command"]:
        os.dup2(requests.fileno(), 0)
        os.dup2(replies.fileno(), 2)
        os.execve(order["command"][0], order["command"], dict(os.environ, **order["environment"]))
    serving.serve(requests, replies)
    os._exit(0)

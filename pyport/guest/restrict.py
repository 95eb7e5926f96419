"""Put this process under the limits and the rules that pyport has prepared. Any failure here is fatal."""

from __future__ import annotations

import _socket
import binascii
import contextlib
import ctypes
import os
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SET_PDEATHSIG, _SET_SECCOMP, _SET_NO_NEW_PRIVS = 1, 22, 38
_FILTER_MODE, _SIGKILL, _LANDLOCK_RESTRICT_SELF = 2, 9, 446


def limit(limits: dict[str, int]) -> None:
    """Apply the resource limits that this system has. Memory counts from what is loaded already."""
    try:
        import resource
    except ImportError:
        return
    if not os.path.exists("/proc/self/statm"):
        del limits["AS"]
    else:
        with open("/proc/self/statm") as statm:
            limits["AS"] += int(statm.read().split()[0]) * resource.getpagesize()
    for name, value in limits.items():
        kind = getattr(resource, "RLIMIT_" + name)
        ceiling = resource.getrlimit(kind)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))


def confine(ruleset: int, encoded_filter: str) -> None:
    """Enter a Landlock ruleset and a seccomp filter."""
    libc = ctypes.CDLL(None, use_errno=True)

    def call(function: str, *arguments: int) -> None:
        padded = (arguments + (0,) * 5)[:5]
        if getattr(libc, function)(*map(ctypes.c_ulong, padded)) != 0:
            raise OSError(ctypes.get_errno(), function + " failed")

    code = binascii.a2b_base64(encoded_filter)
    instructions = ctypes.create_string_buffer(code)
    program = ctypes.create_string_buffer(struct.pack("HP", len(code) // 8, ctypes.addressof(instructions)))
    call("prctl", _SET_PDEATHSIG, _SIGKILL)
    call("prctl", _SET_NO_NEW_PRIVS, 1)
    call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset)
    os.close(ruleset)
    call("prctl", _SET_SECCOMP, _FILTER_MODE, ctypes.addressof(program))


def breach(canary: str) -> str:
    """What this process can still do, and must not. A kernel may take the rules and yet not keep them."""
    attempts: dict[str, Callable[[], object]] = {
        "read a file": lambda: os.open(canary, os.O_RDONLY),
        "write a file": lambda: os.open(canary, os.O_WRONLY),
        "change a file's mode": lambda: os.chmod(canary, 0o600),
        "make a socket": _socket.socket,
    }
    for what, attempt in attempts.items():
        with contextlib.suppress(PermissionError):
            attempt()
            return what
    return ""

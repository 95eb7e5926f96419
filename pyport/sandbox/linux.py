"""The rules of confinement: Landlock says which files, and seccomp which system calls. The guest enters both."""

import base64
import errno
import functools
import os
import stat
import sys
from collections.abc import Iterable, Sequence

from pyport.sandbox.settings import NoConfinement

SYSTEM = (
    *(f"{root}/{name}" for root in ("", "/usr") for name in ("bin", "lib", "lib32", "lib64", "libexec")),
    *("/usr/local/lib", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime", "/dev/urandom"),
)
# Everything else fails. None of these reaches another process, the network, or a file that Landlock hides.
_ALLOWED = """access alarm arch_prctl brk chdir clock_getres clock_gettime clock_nanosleep close dup dup2 dup3
epoll_create1 epoll_ctl epoll_pwait epoll_wait execve exit exit_group faccessat faccessat2 fadvise64 fchdir
fdatasync fstat fstatfs fsync ftruncate futex getcpu getcwd getdents getdents64 getegid geteuid getgid
getgroups getitimer getpgrp getpid getppid getrandom getrlimit getrusage gettid gettimeofday getuid lseek
lstat madvise mkdir mkdirat mmap mprotect mremap munmap nanosleep newfstatat pause pipe pipe2 poll ppoll
pread64 pselect6 pwrite64 read readlink readlinkat readv rename renameat renameat2 restart_syscall rmdir rseq
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_getaffinity sched_yield select
set_robust_list set_tid_address setitimer sigaltstack stat statfs statx sysinfo time times umask uname unlink
unlinkat wait4 write writev"""
_REFUSED = "chmod fchmod fchmodat fork kill socket socketpair tgkill truncate vfork"
_CLONE_THREAD = 0x10000
_O_PATH = 0o10000000  # Pythons built against an old C library, as conda-forge's are, may lack os.O_PATH
_HARMLESS_FCNTL = (0, 1, 2, 3, 4, 1030)  # duplicate a descriptor, and get or set its flags
_HARMLESS_IOCTL = (0x5401, 0x5413, 0x5450, 0x5451)  # is it a terminal, how wide, close on exec


class NoNativeSandbox(NoConfinement):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"The native sandbox does not work on this system ({cause}). It needs Linux 5.13 or newer with "
            "Landlock, and libseccomp. Use --sandbox wasm or, for your own code or inside a container, --trust."
        )
        self.cause = cause


class Ruleset:
    """A Landlock ruleset: it allows nothing until told to."""

    def __init__(self, hidden: Iterable[str]) -> None:
        if sys.platform != "linux":
            raise NoNativeSandbox(f"it is {sys.platform}")
        try:
            import py_landlock as landlock
            from py_landlock import abi

            version = landlock.get_abi_version()
            handled = landlock.RulesetAttr()
            self._supported = handled.handled_access_fs = int(abi.get_supported_fs(version))
            flags = landlock.AccessFs
            self._for_files = int(flags.READ_FILE | flags.WRITE_FILE | flags.TRUNCATE | flags.EXECUTE)
            handled.handled_access_net = abi.get_supported_net(version)
            handled.scoped = abi.get_supported_scope(version)
            self.descriptor = landlock.create_ruleset(handled)
        except Exception as error:  # a missing module, an old kernel, or a container that forbids it
            raise NoNativeSandbox(error) from None
        self._hidden: list[str] = []
        self.hide(hidden)

    def hide(self, paths: Iterable[str]) -> None:
        """Keep these out of every later allow_reading."""
        self._hidden += [os.path.realpath(path) for path in paths if os.path.exists(path)]

    def allow_reading(self, paths: Sequence[str]) -> None:
        from py_landlock import AccessFs

        listing, reading = int(AccessFs.READ_DIR), int(AccessFs.READ_DIR | AccessFs.READ_FILE | AccessFs.EXECUTE)
        unread, seen = [os.path.realpath(path) for path in paths], set(self._hidden)
        for path in unread:
            if path in seen:
                continue
            seen.add(path)
            if any(hidden.startswith(path + "/") for hidden in self._hidden):
                # Landlock cannot take back part of a folder, so give its other entries one by one.
                self._allow(path, listing)
                unread += [entry.path for entry in os.scandir(path) if not entry.is_symlink()]
            else:
                self._allow(path, reading)

    def allow_writing(self, path: str) -> None:
        from py_landlock import AccessFs

        using = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
        making = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
        self._allow(path, using | making)

    def _allow(self, path: str, access: int) -> None:
        import py_landlock as landlock

        try:
            descriptor = os.open(path, _O_PATH | os.O_CLOEXEC)
        except OSError:
            return
        try:
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                access &= self._for_files
            rule = landlock.PathBeneathAttr()
            rule.allowed_access, rule.parent_fd = access & self._supported, descriptor
            landlock.add_rule(self.descriptor, rule)
        finally:
            os.close(descriptor)


@functools.cache
def system_call_filter() -> str:
    """The seccomp program, in base64."""
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError, OSError) as error:
        raise NoNativeSandbox(error) from None

    def masked(position: int, mask: int, value: int) -> object:
        return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)

    # ENOSYS makes the C library fall back from calls that cannot be filtered, such as clone3 and openat2.
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    for name in _ALLOWED.split():
        rules.add_rule(seccomp.ALLOW, name)
    for name in _REFUSED.split():
        rules.add_rule(seccomp.ERRNO(errno.EPERM), name)
    rules.add_rule(seccomp.ALLOW, "clone", masked(0, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ALLOW, "prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    for name, commands in (("fcntl", _HARMLESS_FCNTL), ("ioctl", _HARMLESS_IOCTL)):
        for command in commands:
            rules.add_rule(seccomp.ALLOW, name, masked(1, 0xFFFFFFFF, command))
    # Before Linux 6.2, Landlock lets a file that may only be read be opened with O_TRUNC.
    for name, position in (("open", 1), ("openat", 2)):
        for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            rules.add_rule(seccomp.ALLOW, name, masked(position, mask, value))
    # libseccomp writes only to a descriptor. A pipe needs no disk, and holds far more than these 2 kB.
    reading, writing = os.pipe()
    with open(reading, "rb") as program:
        with open(writing, "wb") as file:
            rules.export_bpf(file)
        return base64.b64encode(program.read()).decode()

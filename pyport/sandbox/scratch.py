"""The folder in which jobs may write, and beside it the canary, which they must not reach."""

import errno
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from pyport.errors import Interrupted
from pyport.sandbox import limits

_LEAST_FREE_BYTES = 2**20
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class DiskFull(Interrupted):
    def __init__(self, folder: object) -> None:
        super().__init__(f"The disk for temporary files ({folder}) is full. Make room, or set TMPDIR to another.")


class Scratch:
    def __init__(self) -> None:
        try:
            self.root = Path(tempfile.mkdtemp(prefix="pyport-"))
        except OSError as error:
            if error.errno in DISK_FULL:
                raise DiskFull(tempfile.gettempdir()) from None
            raise
        self.folder, self.canary = self.root / "scratch", self.root / "canary"
        try:
            if not self.has_room():
                raise DiskFull(self.root.parent)
            self.canary.touch()
            self.folder.mkdir()
        except BaseException:
            self.remove()
            raise

    def has_room(self) -> bool:
        """A hand-in that meets a full disk fails, or takes another path, through no fault of its own."""
        probe = self.root / "probe"
        try:
            probe.write_bytes(bytes(4096))  # only a write shows a quota, or that no more files can be made
            probe.unlink()
            return not self.is_nearly_full()
        except OSError as error:
            return error.errno not in DISK_FULL

    def is_nearly_full(self) -> bool:
        try:
            usage = shutil.disk_usage(self.root)
        except OSError:
            return False
        return usage.total > 0 and usage.total - usage.used < _LEAST_FREE_BYTES  # some disks tell no size

    def is_overfull(self) -> bool:
        count = size = 0
        unread = [str(self.folder)]
        while unread:
            try:
                with os.scandir(unread.pop()) as entries:
                    for entry in entries:
                        count, size = count + 1, size + entry.stat(follow_symlinks=False).st_size
                        if count > limits.MAX_SCRATCH_FILES or size > limits.MAX_SCRATCH_BYTES:
                            return True
                        if entry.is_dir(follow_symlinks=False):
                            unread.append(entry.path)
            except FileNotFoundError:
                continue
            except OSError:  # a folder made so that it cannot be measured
                return True
        return False

    def empty(self) -> None:
        for entry in list(os.scandir(self.folder)) if self.folder.is_dir() else []:
            _remove(entry.path)

    def remove(self) -> None:
        _remove(str(self.root))


def _remove(path: str) -> None:
    try:
        (shutil.rmtree if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):  # nested too deeply for rmtree, or made without permissions
        if os.name == "posix":
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, path], capture_output=True, check=False)

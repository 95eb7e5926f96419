"""Find an Octave to run."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from pyport.errors import PyportError
from pyport.resources import private_folder

FLAGS = ("--norc", "--no-history", "--no-window-system", "--quiet")
INSTALLED_MARK = "pyport-install-complete"


class OctaveUnusable(PyportError):
    """There is no Octave that starts."""


class OctaveNotFound(OctaveUnusable):
    def __init__(self, need: str = "") -> None:
        super().__init__(
            f"{need}{' ' * bool(need)}Octave was not found. Run `pyport install-octave` for a private copy, "
            f"or install it with `{system_install_command()}`, or set OCTAVE_EXECUTABLE."
        )


@dataclass(frozen=True)
class Installation:
    executable: Path

    @property
    def prefix(self) -> Path:
        return self.executable.resolve().parent.parent

    @property
    def command(self) -> list[str]:
        return [str(self.executable), *FLAGS]

    @property
    def environment(self) -> dict[str, str]:
        """conda-forge's build needs OCTAVE_HOME, and that value breaks any other build."""
        return {"OCTAVE_HOME": str(self.prefix)} if (self.prefix / "conda-meta").is_dir() else {}


def system_install_command() -> str:
    commands = {"win32": "winget install GNU.Octave", "darwin": "brew install octave"}
    managers = {"dnf": "dnf install", "pacman": "pacman -S", "zypper": "zypper install", "apk": "apk add"}
    manager = next((command for name, command in managers.items() if shutil.which(name)), "apt install")
    return commands.get(sys.platform, f"sudo {manager} octave")


def private_prefix() -> Path:
    """Where `pyport install-octave` puts its copy."""
    return private_folder("octave")


def private_octave() -> Installation | None:
    try:
        prefix = private_prefix()
    except PyportError:  # no home folder, so no copy
        return None
    return Installation(prefix / "bin" / "octave-cli") if (prefix / INSTALLED_MARK).is_file() else None


def find_octave() -> Installation | None:
    """OCTAVE_EXECUTABLE, then PATH, then the private copy."""
    if chosen := os.environ.get("OCTAVE_EXECUTABLE"):
        found = shutil.which(chosen.strip('"'))
        if not found:
            raise PyportError(f"OCTAVE_EXECUTABLE is {chosen!r}, which is no program. Correct it or unset it.")
    else:
        found = shutil.which("octave-cli") or shutil.which("octave")
    return Installation(Path(found).absolute()) if found else private_octave()


def require_octave(need: str = "") -> Installation:
    if octave := find_octave():
        return octave
    raise OctaveNotFound(need)

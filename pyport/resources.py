"""Where pyport's own files are."""

import os
from pathlib import Path
from typing import Literal

from pyport.errors import PyportError

PACKAGE = Path(__file__).resolve().parent
# A wheel carries octave/, data/ and the guide inside the package; a checkout has them beside it.
IS_CHECKOUT = not (PACKAGE / "shipped").is_dir()
_SHIPPED = PACKAGE.parent if IS_CHECKOUT else PACKAGE / "shipped"
ORIGINALS = _SHIPPED / "octave"
DATA = _SHIPPED / "data"
GUIDE = _SHIPPED / "docs" / "translating.md"


def cache_folder() -> Path:
    """The user's folder for what pyport can make again. Without a home, one that can be neither read nor made."""
    return user_folder("user_cache_path") or Path(os.devnull, "pyport")


def private_folder(name: str) -> Path:
    """Where pyport keeps something that it installs."""
    if not (home := os.environ.get("PYPORT_HOME") or user_folder("user_data_path")):
        raise PyportError("There is no home folder to install into. Set HOME or PYPORT_HOME.")
    return Path(home).absolute() / name


def user_folder(kind: Literal["user_cache_path", "user_data_path"]) -> Path | None:
    """None for a user who has no home folder, as in many containers."""
    import platformdirs

    try:
        folder: Path = getattr(platformdirs, kind)("pyport", appauthor=False)
    except RuntimeError:
        return None
    return folder if folder.is_absolute() else None  # older releases of platformdirs leave the ~ in place

"""Where pyport's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries octave/ and data/ inside the package; a checkout has them beside it.
_SHIPPED = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent
ORIGINALS = _SHIPPED / "octave"
DATA = _SHIPPED / "data"


def cache_folder() -> Path:
    """The user's folder for what pyport can make again."""
    import platformdirs

    return platformdirs.user_cache_path("pyport", appauthor=False)

"""Make a private copy of conda-forge's Octave, without root."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from pyport.bridge.locate import (
    INSTALLED_MARK,
    Installation,
    private_octave,
    private_prefix,
    system_install_command,
)
from pyport.errors import PyportError

BUILT_FOR = {"linux-64", "linux-aarch64", "osx-64", "osx-arm64"}


def install_octave() -> Path:
    """Install the private copy unless it is there already, and return its executable."""
    try:
        import filelock
        import rattler
    except ImportError:
        raise PyportError(
            'Installing Octave needs the `octave` extra: run `pip install ".[octave]"` in pyport\'s folder.'
        ) from None
    if (system := str(rattler.Subdir.current())) not in BUILT_FOR:
        raise PyportError(f"conda-forge has no Octave for {system}. Run `{system_install_command()}`.")

    prefix = private_prefix()
    octave = Installation(prefix / "bin" / "octave-cli")
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(prefix.with_suffix(".lock")):
        if private_octave():
            return octave.executable
        # Packages have their prefix written into them, so they cannot be moved into place afterwards.
        # Instead a mark is written last, and a prefix without it is the remains of an interrupted install.
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(prefix)
        try:
            asyncio.run(_download(prefix))
            test = [*octave.command, "--eval", "assert(mean([1 3]), 2)"]
            subprocess.run(test, env=os.environ | octave.environment, check=True, capture_output=True)
        except Exception as error:  # rattler's errors share no narrower base
            raise PyportError(
                f"Octave could not be installed from conda-forge: {error}\n"
                f"Try again, or run `{system_install_command()}`."
            ) from error
        (prefix / INSTALLED_MARK).touch()
    return octave.executable


async def _download(prefix: Path) -> None:
    import rattler

    print("Asking conda-forge for Octave 10...", file=sys.stderr)
    packages = await rattler.solve(["conda-forge"], ["octave 10.*"], virtual_packages=rattler.VirtualPackage.detect())
    megabytes = sum(package.size or 0 for package in packages) / 1e6
    print(
        f"Installing {len(packages)} packages into {prefix}: {megabytes:.0f} MB to download, about 2 GB on disk.",
        file=sys.stderr,
    )
    await rattler.install(packages, prefix, show_progress=True, execute_link_scripts=False)

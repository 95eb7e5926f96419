"""Install conda-forge's Python into a folder: for this system, or for the one that is named, such as win-64."""

import asyncio
import sys

import rattler


async def install(prefix: str, system: str | None = None) -> None:
    subdir = rattler.Subdir(system) if system else rattler.Subdir.current()
    wanted, here = (["python 3.12.*"], []) if system else (["python 3.12.*", "pip"], rattler.VirtualPackage.detect())
    packages = await rattler.solve(["conda-forge"], wanted, platforms=[subdir, "noarch"], virtual_packages=here)
    await rattler.install(packages, prefix, platform=subdir, show_progress=False, execute_link_scripts=False)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))

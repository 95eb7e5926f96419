"""Install conda-forge's Python into a folder. It is built for an old C library, and lacks parts of `os`."""

import asyncio
import sys

import rattler


async def install(prefix: str) -> None:
    wanted = ["python 3.12.*", "pip"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1]))

"""Install llama.cpp's server from conda-forge, for the tests of `evocoref ask`.

python scripts/install_llama_server.py FOLDER
"""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def main(folder: str) -> None:
    packages = await solve(["conda-forge"], ["llama.cpp * cpu_*"], virtual_packages=VirtualPackage.detect())
    await install(packages, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
    os._exit(0)  # rattler's downloads can crash the interpreter as it exits

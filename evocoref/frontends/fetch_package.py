"""Downloads, checks and unpacks one conda package, printing the count of bytes as it goes.

A script with a process of its own, because rattler can crash the interpreter as it exits.
Arguments: CHANNEL PACKAGE SHA256 FOLDER
"""

import asyncio
import hashlib
import os
import sys
from pathlib import Path
from typing import BinaryIO

STALL_SECONDS = 60


class _Receiver:
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.size, self.digest = file, 0, hashlib.sha256()

    def write(self, chunk: bytes) -> None:
        self.file.write(chunk)
        self.digest.update(chunk)
        self.size += len(chunk)
        print(self.size, flush=True)


async def _fetch(channel: str, package: str, sha256: str, folder: Path) -> None:
    from rattler import Channel, Client
    from rattler.package_streaming import download_to_writer, extract

    archive = folder / "package.conda"
    with archive.open("wb") as file:
        receiver = _Receiver(file)
        url = f"{Channel(channel).base_url}{package}"
        download = asyncio.ensure_future(download_to_writer(Client(), url, receiver))
        while not download.done():
            before = receiver.size
            await asyncio.wait([download], timeout=STALL_SECONDS)
            if not download.done() and receiver.size == before:
                raise TimeoutError(f"the server sent nothing for {STALL_SECONDS} seconds")
        download.result()
    if receiver.digest.hexdigest() != sha256:
        raise ValueError(f"the download's SHA-256 is {receiver.digest.hexdigest()}, not the pinned {sha256}")
    extract(archive, folder)


if __name__ == "__main__":
    try:
        asyncio.run(_fetch(sys.argv[1], sys.argv[2], sys.argv[3], Path(sys.argv[4])))
    except Exception as error:  # rattler's errors share no base class
        print(" ".join(str(error).split()), flush=True)
        os._exit(1)
    os._exit(0)

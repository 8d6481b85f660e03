"""Downloading, with a progress bar, the user's certificates, and errors that show no credentials."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.request import url2pathname

from evocoref.errors import EvocorefError

STALL_SECONDS = 60
# The credentials run to the last @, since a password may hold any character.
_ADDRESS = re.compile(r"\b(https?://)(?:.*@)?([^/?#\s]*)([^?#\s]*)\S*", re.IGNORECASE)
_TOKEN = re.compile(r"\b(?:Bearer|Basic) \S+|\bhf_[A-Za-z0-9]{8,}")


def download(url: str, file: IO[bytes], label: str) -> None:
    """Copy an http, https or file URL into `file`, showing progress. Call it inside `downloading`."""
    import requests
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeElapsedColumn

    if url.startswith("file://"):
        file.write(local_path(url).read_bytes())
        return
    # requests would trust only the certificates that it ships, and not those of the system.
    certificates = os.environ.get("REQUESTS_CA_BUNDLE") or ssl.get_default_verify_paths().cafile or True
    with requests.get(url, stream=True, timeout=STALL_SECONDS, verify=certificates) as reply:
        reply.raise_for_status()
        size = 0 if "Content-Encoding" in reply.headers else int(reply.headers.get("Content-Length", 0))
        columns = "{task.description}", BarColumn(), DownloadColumn(), TimeElapsedColumn()
        with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
            task = progress.add_task(f"Fetching {label}", total=size or None)
            for block in reply.iter_content(1 << 16):
                progress.advance(task, file.write(block))


def local_path(address: str) -> Path:
    """Convert a file URL or a plain path to a path."""
    return Path(url2pathname(address.removeprefix("file://")) if address.startswith("file://") else address)


@contextmanager
def downloading(what: str, advice: str) -> Iterator[None]:
    """Report a failure in this block as "Cannot fetch WHAT (cause). ADVICE", with no password or token.

    OpenSSL's variables are set to REQUESTS_CA_BUNDLE meanwhile, since Hugging Face's client reads only those.
    """
    bundle = os.environ.get("REQUESTS_CA_BUNDLE")
    variable = "SSL_CERT_DIR" if bundle and os.path.isdir(bundle) else "SSL_CERT_FILE"
    before = {name: os.environ.pop(name, "") for name in ("SSL_CERT_DIR", "SSL_CERT_FILE") if bundle}
    if bundle:
        os.environ[variable] = bundle
    try:
        yield
    except Exception as error:  # the libraries' errors share no base class
        message = f"Cannot fetch {_without_secrets(what)} ({_cause(error)}). {advice}"
        raise EvocorefError(message) from None  # a traceback would show the library's own message
    finally:
        if bundle:
            os.environ.pop(variable, None)
        os.environ.update({name: value for name, value in before.items() if value})


def _cause(error: BaseException) -> str:
    """Return the message of the innermost error, such as "Connection refused", without secrets."""
    address = getattr(vars(error).get("request"), "url", None)
    while not isinstance(error, EvocorefError) and (inner := error.__cause__ or error.__context__):
        error = inner
    malformed = isinstance(error, ValueError) or type(error).__name__ == "InvalidURL"
    if malformed and not isinstance(error, ssl.SSLError):
        return "a name, an address or a token is malformed"  # the message would quote pieces of it
    cause = _without_secrets(str(error).partition("\n")[0])
    return f"{cause}, at {_without_secrets(str(address))}" if address and "://" not in cause else cause


def _without_secrets(text: str) -> str:
    """Keep only the host and the file of each address, since a mirror's token may be any other part."""

    def shorten(address: re.Match[str]) -> str:
        folders, slash, file = address[3].rpartition("/")
        return f"{address[1]}{address[2]}{'/...' if folders else ''}{slash}{file}"

    return _TOKEN.sub("***", _ADDRESS.sub(shorten, text))

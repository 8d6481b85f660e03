"""What all downloads share: the authorities that they trust, and errors that show no credentials."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from evocoref.errors import EvocorefError

# Up to the last @, since a password may hold any sign.
_ADDRESS = re.compile(r"\b(https?://)(?:.*@)?([^/?#\s]*)([^?#\s]*)\S*", re.IGNORECASE)
_TOKEN = re.compile(r"\b(?:Bearer|Basic) \S+|\bhf_[A-Za-z0-9]{8,}")


def authorities() -> str | bool:
    """The `verify` of requests: the user's bundle, else the system's, else its own."""
    return os.environ.get("REQUESTS_CA_BUNDLE") or ssl.get_default_verify_paths().cafile or True


@contextmanager
def downloading(what: str, advice: str) -> Iterator[None]:
    """Run a download by any HTTP library, and report its failure as "Cannot fetch WHAT (cause). ADVICE".

    Meanwhile REQUESTS_CA_BUNDLE stands in OpenSSL's variable too, which is all that httpx reads.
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
    """Libraries wrap the system's own word for it, such as "Connection refused", in many layers."""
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

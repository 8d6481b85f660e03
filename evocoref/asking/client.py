"""Send requests to an OpenAI-compatible server, and to no other address."""

import json
import os
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from evocoref.errors import EvocorefError, import_extra

# Not OPENAI_API_KEY, which would hand the user's key for OpenAI to whatever server --url names.
KEY_VARIABLE = "EVOCOREF_API_KEY"
# The client retries time-outs, lost connections and the statuses 408, 409, 429 and 5xx. It obeys Retry-After.
RETRIES = 4
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class RefusedRequestError(EvocorefError):
    """The server refused one request, such as one that is too long. It may still take the others."""


class Client:
    def __init__(self, url: str, timeout: float) -> None:
        self._openai = openai = import_extra("openai", "ask")
        try:
            address = urlsplit(url)
            is_valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or address.username or address.query:
            example = "such as http://localhost:11434/v1"
            raise EvocorefError(f"--url must be a plain address, {example}. Put any key in {KEY_VARIABLE}")
        self.url, self._key = url, os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise EvocorefError(f"{KEY_VARIABLE} holds a character that no key has. Set it again")
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            organization="",
            project="",
            timeout=timeout,
            max_retries=RETRIES,
            # A redirect, or a proxy for a local server, would take the posts elsewhere.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=address.hostname not in LOOPBACK
            ),
        )

    def check(self) -> None:
        """Fail now if nothing listens at the address, and not after a whole export has been resolved."""
        try:
            with suppress(self._openai.APIStatusError):  # a server need not list its models
                self._client.with_options(max_retries=0).models.with_raw_response.list()
        except self._openai.APIConnectionError as error:
            raise self._failure(error) from None

    def complete(self, body: dict[str, Any]) -> Any:
        """Return the server's chat completion, unchecked, or None if it is not JSON."""
        try:
            reply = self._client.chat.completions.with_raw_response.create(**body)
        except self._openai.APIError as error:
            raise self._failure(error) from None
        with suppress(ValueError, RecursionError):
            return json.loads(reply.text)
        return None

    def _failure(self, error: Exception) -> EvocorefError:
        if isinstance(error, self._openai.APITimeoutError):
            return EvocorefError(f"{self.url} did not answer in time. If its model is slow, raise --timeout")
        if not isinstance(error, self._openai.APIStatusError):
            return EvocorefError(f"{self.url} cannot be reached. Check the address, and that its server runs")
        status = error.status_code
        if status in (401, 403):  # the server's message may quote a part of the key
            return EvocorefError(f"{self.url} refused the key (status {status}). Set {KEY_VARIABLE}")
        message = error.response.text.replace(self._key, "[key]") if self._key else error.response.text
        fix = ". Check --llm, and that --url ends in /v1" * (status == 404)
        kind = RefusedRequestError if status in (400, 413, 422) else EvocorefError
        return kind(f"{self.url} answered with status {status}: {' '.join(message.split())[:300]}{fix}")

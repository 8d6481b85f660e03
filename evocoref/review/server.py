"""The web application. It answers only this machine's browser, and only with the token."""

import logging
import re
import secrets
import socket
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from evocoref.errors import EvocorefError
from evocoref.formats.corpora.standoff import Span, spans_in
from evocoref.reports.pages import fault_in_words, template
from evocoref.resolving.resolver import Resolver
from evocoref.review.retraining import retrain
from evocoref.review.workbench import Workbench
from evocoref.runtime.terminal import printable

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 10**6


class Review:
    def __init__(self, bench: Workbench, port: int = 0, workers: dict[str, Any] | None = None) -> None:
        self.bench, self._first, self._workers = bench, bench.export, workers
        self._token, self._nonce = secrets.token_urlsafe(32), secrets.token_urlsafe(16)
        self._trained: set[str] = set()
        self._switching = threading.Lock()
        app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        app.before_request(self._admit)
        app.after_request(self._confine)
        app.register_error_handler(
            HTTPException, lambda error: (jsonify(error=error.description), error.code)
        )
        app.register_error_handler(EvocorefError, _refusal)
        app.add_url_rule("/", "page", lambda: template("review.html").render(nonce=self._nonce))
        for view in (self.status, self.entities, self.threads, self.thread, self.why):
            app.add_url_rule(f"/api/{view.__name__}", view_func=view)
        for view in (self.question, self.answer, self.retrain, self.use):
            app.add_url_rule(f"/api/{view.__name__}", view_func=view, methods=["POST"])
        logging.getLogger("werkzeug").setLevel(logging.ERROR)  # it would log the token and each search
        try:
            with socket.create_server((HOST, port)) as listener:
                self.server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
                self.port = listener.getsockname()[1]
        except OSError as error:
            raise EvocorefError(f"port {port} cannot be used ({error.strerror}). Leave out --port") from error

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}/?token={self._token}"

    def _admit(self) -> None:
        """Host keeps out a site whose name points at this machine, and Origin any other site's script."""
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        if host not in (f"{HOST}:{self.port}", f"localhost:{self.port}") or origin not in (
            None,
            f"http://{host}",
        ):
            abort(403, "This page answers only its own address.")
        # No cookie: a browser would send it to every other port of this machine too.
        token = request.args.get("token", "") if request.path == "/" else request.headers.get("X-Token", "")
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            abort(403, "Open the address that `evocoref review` printed, with its token.")

    def _confine(self, response: Response) -> Response:
        response.headers["Content-Security-Policy"] = (
            f"default-src 'none'; script-src 'nonce-{self._nonce}'; style-src 'unsafe-inline'; "
            "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        response.headers["Referrer-Policy"], response.headers["Cache-Control"] = "same-origin", "no-store"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    def status(self) -> Response:
        return jsonify(self.bench.status())

    def entities(self) -> Response:
        return jsonify(self.bench.entities(request.args.get("words", ""), _number(request.args, "count")))

    def threads(self) -> Response:
        words, entity = (request.args.get(name, "") for name in ("words", "entity"))
        return jsonify(list(self.bench.store.views(_number(request.args, "after"), words, entity)))

    def thread(self) -> Response:
        return jsonify(self.bench.store.view(_number(request.args, "thread")))

    def why(self) -> Response:
        return jsonify(self.bench.why(_number(request.args, "thread"), request.args.get("key", "")))

    def question(self) -> Response:
        skipped = _body().get("skipped", [])
        return jsonify(self.bench.question(skipped if isinstance(skipped, list) else abort(400)))

    def answer(self) -> Response:
        """`names` is a list of spans, or null to take an answer back. `selected` gives one by its words."""
        body = _body()
        number = _number(body, "thread")
        try:
            [anaphor] = spans_in([body["anaphor"]])
            names = [self._find(number, **body["selected"])] if "selected" in body else body["names"]
            answer = None if names is None else spans_in(list(map(list, names)))
        except (KeyError, TypeError, ValueError, AttributeError):
            abort(400, "This is no answer.")
        return jsonify(earlier=self.bench.answer(number, anaphor, answer))

    def _find(self, number: int, post: str, words: str, occurrence: int) -> Span:
        """The page cannot count offsets, since it spells out control characters."""
        text = next((own.text for own in self.bench.document(number).posts if own.id == post), "")
        found = list(re.finditer(r"\s+".join(map(re.escape, words.split())), text)) if words.strip() else []
        if not 0 <= occurrence < len(found):
            raise EvocorefError("these words are not in that post. Select some within one post")
        return post, *found[occurrence].span()

    def retrain(self) -> Response:
        bench = self.bench

        def work() -> Any:
            try:
                return retrain(
                    bench, bench.resolver if bench.export is self._first else Resolver(self._first.config)
                )
            except EvocorefError as error:
                return error  # it belongs in the reply, and not in the page's banner

        if isinstance(reports := bench.submit(work).result(), EvocorefError):
            raise reports
        self._trained |= {own["folder"] for own in reports}
        return jsonify(reports)

    def use(self) -> Response:
        """Go on with a model that this review trained. No other path is taken."""
        if not isinstance(folder := _body().get("folder"), str) or folder not in self._trained:
            abort(400, "This review trained no such model.")
        with self._switching:
            config = replace(self._first.config, model=Path(folder, "model.json").absolute())
            if config != (old := self.bench).export.config:
                self.bench = Workbench(replace(self._first, config=config), old.labels, self._workers)
                old.close()
                self.bench.start()
        return self.status()


def _refusal(error: EvocorefError) -> tuple[Response, int]:
    if (shown := fault_in_words(error)) != str(error):
        logging.getLogger("evocoref").warning("%s", error)
    return jsonify(error=printable(shown)), 400


def _body() -> dict[str, Any]:
    body = request.get_json()
    return body if isinstance(body, dict) else abort(400)


def _number(values: Any, name: str) -> int:
    text = str(values.get(name))
    return int(text) if re.fullmatch(r"-?[0-9]{1,12}", text) else abort(400, f"{name} must be a number.")

"""The review's web server. It answers only this machine's browser, and only with the token."""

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
from evocoref.reports.page_hits import PageHit
from evocoref.reports.pages import fault_in_words, template
from evocoref.resolving.resolver import Resolver
from evocoref.review import downloads
from evocoref.review.chosen_models import ChosenModels
from evocoref.review.finding import Finder
from evocoref.review.retraining import retrain
from evocoref.review.session import Session
from evocoref.runtime.terminal import printable

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 50 * 10**6  # a download names each of its hits
ANSWERS_SHOWN = 300
OLD_ADDRESS = (
    "This address is not that of the running review. Open the one that `evocoref review` printed last. "
    "Saved answers are safe."
)


class ReviewServer:
    def __init__(self, session: Session, models: ChosenModels, port: int = 0) -> None:
        self.session, self._finder, self._models = session, Finder(session), models
        self._token, self._nonce = secrets.token_urlsafe(32), secrets.token_urlsafe(16)
        self._trained: dict[str, str] = {}  # the language of each folder that Retrain wrote
        self._switching = threading.Lock()
        app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        app.before_request(self._check_request)
        app.after_request(self._add_security_headers)
        app.register_error_handler(HTTPException, lambda error: _plain_text(error.description, error.code))
        app.register_error_handler(EvocorefError, _error_response)
        app.add_url_rule("/", "page", lambda: template("review.html").render(nonce=self._nonce))
        for view in (self.status, self.entities, self.find, self.pronouns, self.threads, self.thread):
            app.add_url_rule(f"/api/{view.__name__}", view_func=view)
        for view in (self.why, self.answers, self.models):
            app.add_url_rule(f"/api/{view.__name__}", view_func=view)
        for view in (self.question, self.answer, self.retrain, self.use, self.download):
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

    def _check_request(self) -> None:
        """Refuse another Host (DNS rebinding), another Origin (other sites' scripts) and a wrong token."""
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        our_hosts = f"{HOST}:{self.port}", f"localhost:{self.port}"
        if host not in our_hosts or origin not in (None, f"http://{host}"):
            abort(403, "This page answers only its own address.")
        # No cookie: a browser would send it to every other port of this machine too.
        token = request.args.get("token", "") if request.path == "/" else request.headers.get("X-Token", "")
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            abort(403, OLD_ADDRESS)

    def _add_security_headers(self, response: Response) -> Response:
        response.headers["Content-Security-Policy"] = (
            f"default-src 'none'; script-src 'nonce-{self._nonce}'; style-src 'unsafe-inline'; "
            "img-src 'self' data:; connect-src 'self'; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        response.headers["Referrer-Policy"], response.headers["Cache-Control"] = "same-origin", "no-store"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    def status(self) -> Response:
        return jsonify(self.session.status())

    def entities(self) -> Response:
        return jsonify(self.session.entities(request.args.get("words", ""), _number(request.args, "count")))

    def find(self) -> Response:
        self.session.apply_new_answers()
        return jsonify(self._finder.hits(*(request.args.get(name, "") for name in ("words", "entity"))))

    def pronouns(self) -> Response:
        return jsonify(self.session.store.pronouns())

    def threads(self) -> Response:
        return jsonify(self.session.store.resolved())

    def thread(self) -> Response:
        return jsonify(self.session.store.view(_number(request.args, "thread")))

    def why(self) -> Response:
        return jsonify(self.session.why(_number(request.args, "thread"), request.args.get("mention", "")))

    def answers(self) -> Response:
        self.session.apply_new_answers()
        given, file = self.session.given_answers(), self.session.labels.path.name
        return jsonify(template("answers.html").render(given=given, most=ANSWERS_SHOWN, file=file))

    def models(self) -> Response:
        return jsonify(template("chosen_models.html").render(folders=self._models.folders()))

    def question(self) -> Response:
        skipped = _body().get("skipped", [])
        return jsonify(self.session.question(skipped if isinstance(skipped, list) else abort(400)))

    def answer(self) -> Response:
        """Save an answer: `names` as spans, null to withdraw it, or the `selected` words.

        An undo gives the answer that it is `replacing`, and fails if another has been given since.
        """
        body = _body()
        number = _number(body, "thread")
        try:
            [anaphor] = spans_in([body["anaphor"]])
            names = [self._selected_span(number, **body["selected"])] if "selected" in body else body["names"]
            answer = _answer_in(names)
            replacing = _answer_in(body["replacing"]) if "replacing" in body else ...
        except (KeyError, TypeError, ValueError, AttributeError):
            abort(400, "This answer is malformed.")
        return jsonify(earlier=self.session.answer(number, anaphor, answer, replacing), given=answer)

    def _selected_span(self, number: int, post: str, words: str, occurrence: int) -> Span:
        """Find selected words in a post. The page spells out control characters, so its offsets differ."""
        text = next((p.text for p in self.session.document(number).posts if p.id == post), "")
        found = list(re.finditer(r"\s+".join(map(re.escape, words.split())), text)) if words.strip() else []
        if not 0 <= occurrence < len(found):
            raise EvocorefError("these words are not in that post. Select some within one post")
        return post, *found[occurrence].span()

    def retrain(self) -> Response:
        session, base = self.session, self._models.base
        session.apply_new_answers()

        def work() -> Any:
            try:
                resolver = Resolver(base) if session.export.settings.retrained else session.resolver
                return retrain(session, resolver)
            except EvocorefError as error:
                return error  # it belongs in the reply, and not in the page's banner

        if isinstance(reports := session.submit(work).result(), EvocorefError):
            raise reports
        self._trained |= {report["folder"]: report["lang"] for report in reports}
        return jsonify(template("retraining.html").render(reports=reports))

    def use(self) -> Response:
        """Switch to the model in a `folder` that this review wrote, or `leave` a language's chosen one."""
        folder, lang = (str(_body().get(name)) for name in ("folder", "leave"))
        if folder not in self._trained and lang not in self._models.folders():
            abort(400, "This review trained no such model.")
        with self._switching:
            self.session.apply_new_answers()  # the new session would refuse a bad labels file
            if folder in self._trained:
                self._models.choose(self._trained[folder], Path(folder))
            else:
                self._models.choose(lang, None)
            if (settings := self._models.settings()) != (old := self.session).export.settings:
                self.session = Session(replace(old.export, settings=settings), old.labels, old.workers)
                self._finder = Finder(self.session)
                self.session.start()
                old.close()
        return self.status()

    def download(self) -> Response:
        """Return the `table` of posts, hits or entities, as a file of some `format`."""
        body, session = _body(), self.session
        session.apply_new_answers()
        if session.status()["busy"]:
            raise EvocorefError("the export is still being resolved. Download when that is done")
        try:
            write = {"csv": downloads.as_csv, "xlsx": downloads.as_xlsx}[body["format"]]
            shown, words = list(map(PageHit._make, body["hits"])), str(body["words"])
        except (LookupError, TypeError):
            abort(400, "This request is malformed.")
        if body.get("table") == "hits":
            table = downloads.hits_table(session, shown, self._finder.rows(words) if words else {})
        elif body.get("table") == "entities":
            table = downloads.entities_table(session)
        else:
            table = downloads.posts_table(session)
        return Response(write(table), mimetype="application/octet-stream")


def _plain_text(message: str, status: int) -> Response:
    return Response(printable(message).encode(errors="replace"), status, mimetype="text/plain")


def _error_response(error: EvocorefError) -> Response:
    if (shown := fault_in_words(error)) != str(error):
        logging.getLogger("evocoref").warning("%s", error)
    return _plain_text(shown, 400)


def _answer_in(names: Any) -> list[Span] | None:
    return None if names is None else spans_in(list(map(list, names)))


def _body() -> dict[str, Any]:
    body = request.get_json()
    return body if isinstance(body, dict) else abort(400)


def _number(values: Any, name: str) -> int:
    text = str(values.get(name))
    return int(text) if re.fullmatch(r"-?[0-9]{1,12}", text) else abort(400, f"{name} must be a number.")

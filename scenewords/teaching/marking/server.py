"""Serve a marker's page on loopback. Every URL starts with a secret token."""

import asyncio
import json
import secrets
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler, StaticFileHandler

from scenewords.teaching.marking.action_log import parse_change
from scenewords.teaching.marking.session import MarkingSession
from scenewords.utils.errors import ScenewordsError

ADDRESS = "127.0.0.1"
STATIC_DIRECTORY = Path(__file__).with_name("static")
MAX_REQUEST_BYTES = 10**6
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# `mimetypes` reads the Windows registry, which may map .js to text/plain.
CONTENT_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}


class _TokenHandler(RequestHandler):
    """The token is in the path, since a cookie would also be sent to other ports of this host."""

    def set_default_headers(self) -> None:
        for name, value in SECURITY_HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        token = self.request.path.removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(token.encode(), self.settings["token"].encode()):
            raise HTTPError(403)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        _, error, _ = kwargs.get("exc_info", (None, None, None))
        message = str(error)
        if status_code == 403:
            message = "Open the address that `scenewords mark` printed. It changes at each start."
        self.finish({"error": message})

    def log_exception(
        self,
        typ: type[BaseException] | None,
        value: BaseException | None,
        tb: TracebackType | None,
    ) -> None:
        if not isinstance(value, ScenewordsError | OSError | HTTPError):  # The page shows these.
            super().log_exception(typ, value, tb)

    @property
    def session(self) -> MarkingSession:
        return self.settings["session"]


class _FileHandler(_TokenHandler, StaticFileHandler):
    def get_content_type(self) -> str:
        return (
            CONTENT_TYPES.get(Path(self.path or "index.html").suffix) or super().get_content_type()
        )


class _OverviewHandler(_TokenHandler):
    def get(self) -> None:
        self.finish(self.session.read_overview())


class _QuestionHandler(_TokenHandler):
    def get(self, number: str) -> None:
        self.finish(self.session.describe_question(number))


class _AnswerHandler(_TokenHandler):
    def get(self, number: str, answer_id: str) -> None:
        self.finish(self.session.render_answer(number, answer_id))


class _ChangesHandler(_TokenHandler):
    def post(self, number: str) -> None:
        try:
            body = json.loads(self.request.body)
            answer_id = str(body["answerId"])
            changes = [parse_change(change | {"question": number}) for change in body["changes"]]
        except (ValueError, LookupError, TypeError) as error:
            raise HTTPError(400, "%s", error) from None
        self.finish(self.session.save_changes(number, answer_id, changes))


class _UndoHandler(_TokenHandler):
    def post(self) -> None:
        self.finish(self.session.undo_last_action())


def serve_page(session: MarkingSession, port: int, on_start: Callable[[str], object]) -> None:
    """Call `on_start` with the page's URL, and serve until interrupted. Port 0 is any free port."""
    token = secrets.token_urlsafe(24)
    figure_options = {"path": session.output_directory / "figures"}
    page_options = {"path": STATIC_DIRECTORY, "default_filename": "index.html"}
    application = Application(
        [
            (r"/[^/]+/overview", _OverviewHandler),
            (r"/[^/]+/undo", _UndoHandler),
            (r"/[^/]+/questions/([^/]+)", _QuestionHandler),
            (r"/[^/]+/questions/([^/]+)/changes", _ChangesHandler),
            (r"/[^/]+/questions/([^/]+)/answers/(\w+)", _AnswerHandler),
            (r"/[^/]+/figures/([0-9a-f]+\.(?:png|jpg))", _FileHandler, figure_options),
            (r"/[^/]+/([\w.]*)", _FileHandler, page_options),
        ],
        default_handler_class=_TokenHandler,
        log_function=lambda handler: None,
        session=session,
        token=token,
    )
    try:
        sockets = bind_sockets(port, ADDRESS)
    except OSError as error:
        raise ScenewordsError(f"Cannot listen on port {port}: {error}") from None

    async def run_server() -> None:
        HTTPServer(application, max_body_size=MAX_REQUEST_BYTES).add_sockets(sockets)
        on_start(f"http://{ADDRESS}:{sockets[0].getsockname()[1]}/{token}/")
        await asyncio.Event().wait()

    asyncio.run(run_server())

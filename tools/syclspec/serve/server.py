"""Serves the site on the loopback interface, and streams the project's state to each open page."""

import json
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from textwrap import indent
from typing import Any
from urllib.parse import urlsplit

from syclspec.errors import UsageError

HOST = "127.0.0.1"
_LIVE = "/_live"
_STATIC = Path(__file__).parent / "static"
_HEARTBEAT_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Notice:
    """A finding, a failure, or with no `path` an error of the whole project."""

    kind: str
    path: str | None
    line: int | None
    message: str
    details: str = ""

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}: " if self.path else ""
        text = f"{place}{self.kind}: {self.message}\n{indent(self.details, '    ')}".rstrip()
        return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)  # A document must not drive the terminal.


@dataclass(frozen=True, slots=True)
class State:
    """A page reloads when `build` is not the one that it was served from."""

    build: str = ""
    running: bool = False
    notices: tuple[Notice, ...] = ()
    # By each notice's path, the URL of its page.
    pages: Mapping[str, str] = field(default_factory=dict)


class Board:
    """The latest state, for any number of threads to wait on."""

    def __init__(self) -> None:
        self.state = State()
        self._changed = threading.Condition()

    def post(self, state: State) -> None:
        with self._changed:
            self.state = state
            self._changed.notify_all()

    def after(self, seen: State | None) -> State:
        """The next state, or after a while the same one, so that a closed page is noticed."""
        with self._changed:
            self._changed.wait_for(lambda: self.state is not seen, _HEARTBEAT_SECONDS)
            return self.state


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments: Any, board: Board, site: Path) -> None:
        self._board = board
        super().__init__(*arguments, directory=site)

    def do_GET(self) -> None:
        route, file = urlsplit(self.path).path, Path(self.translate_path(self.path))
        page = file / "index.html" if route.endswith("/") else file
        if self.headers.get("Host", "").partition(":")[0] not in (HOST, "localhost"):
            # Any web page can point a name of its own at this address.
            self.send_error(HTTPStatus.FORBIDDEN, f"Use {HOST} or localhost")
        elif route == f"{_LIVE}/events":
            self._stream()
        elif any(part.startswith(".") for part in file.relative_to(self.directory).parts):
            self.send_error(HTTPStatus.NOT_FOUND)
        elif page.suffix == ".html":
            self._send_page(page)
        else:
            if route.startswith(f"{_LIVE}/"):
                self.directory, self.path = str(_STATIC), route.removeprefix(_LIVE)
            super().do_GET()

    def do_HEAD(self) -> None:
        self.send_error(HTTPStatus.METHOD_NOT_ALLOWED)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for findings and failures."""

    def _send_page(self, page: Path) -> None:
        """A missing page listens too, and so appears once its document is saved."""
        script = f'<script type="module" src="{_LIVE}/live.js" data-build="{self._board.state.build}"></script>'
        status = HTTPStatus.OK if page.is_file() else HTTPStatus.NOT_FOUND
        html = (page if page.is_file() else _STATIC / "missing.html").read_bytes()
        self._begin(status, "text/html; charset=utf-8")
        self.wfile.write(html.replace(b"</head>", f"{script}</head>".encode(), 1))

    def _stream(self) -> None:
        self._begin(HTTPStatus.OK, "text/event-stream")
        state = None
        while True:
            state = self._board.after(state)
            self.wfile.write(f"data: {json.dumps(asdict(state))}\n\n".encode())

    def _begin(self, status: HTTPStatus, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # A reload asks for every style and script at once.

    def __init__(self, port: int, site: Path, board: Board) -> None:
        try:
            super().__init__((HOST, port), partial(_Handler, board=board, site=site))
        except OSError as error:
            raise UsageError(f"cannot listen on {HOST}:{port}: {error.strerror}; --port names another") from None

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}/"

    @contextmanager
    def answering(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

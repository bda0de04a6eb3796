"""A chat completions server on loopback, which answers as a test tells it to."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-made-up-for-the-tests"
USAGE = {"prompt_tokens": 10, "completion_tokens": 3}


def completion(content, finish="stop", usage=USAGE, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return 200, {"choices": [choice]} | ({"usage": usage} if usage else {})


def pun(words, **more):
    return completion(json.dumps({"pun": words, "sounds_like": None}), **more)


def error(status, message="no", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, *([headers] if headers else [])


def by(model, answer):
    return answer[0], answer[1] | {"model": model}


def text_of(body):
    return json.loads(body["messages"][-1]["content"])["text"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.calls.add((self.path, self.headers["Authorization"]))
        self._send(*self.server.respond(body))

    def do_GET(self):
        models = self.server.models
        self._send(*((200, {"data": [{"id": name} for name in models]}) if models else error(404)))

    def _send(self, status, reply, headers=None):
        if status is None:
            return
        if isinstance(reply, Iterator):
            self.send_response(status)
            self.end_headers()
            with suppress(ConnectionError):
                for piece in reply:
                    self.wfile.write(piece.encode())
            return
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        for name, value in (headers or {"Retry-After-Ms": "1"}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class Mock(ThreadingHTTPServer):
    """`answer` takes a text, and gives a status, a body and any headers. A status of None hangs up.
    A body that is an iterator is sent piece by piece.

    `respond` does so for a whole request. `models` are those that it lists.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.bodies, self.calls, self.models = [], set(), []
        self.respond = lambda body: self.answer(text_of(body))
        self.answer = lambda text: pun(text.strip(" .").rpartition(" ")[2])

    @property
    def texts(self):
        return list(map(text_of, self.bodies))


@pytest.fixture
def server(monkeypatch):
    """Unless told otherwise, it names each text's last word."""
    with Mock() as mock:
        threading.Thread(target=mock.serve_forever, args=[0.005], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield mock
        mock.shutdown()

"""An OpenAI-compatible server on loopback, whose replies a test scripts."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


def completion(content, reason="stop", **message):
    message = {"role": "assistant", "content": content, **message}
    return 200, {"choices": [{"message": message, "finish_reason": reason}]}


def refusal_of(message, param=None):
    return 400, {"error": {"message": message, "type": "invalid_request_error", "param": param}}


def prompt_in(body):
    content = body["messages"][-1]["content"]
    return content if isinstance(content, str) else content[-1]["text"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if outcome := self.server.respond(body, str(self.headers)):
            status, reply = outcome
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serving(respond):
    """`respond` gives a status and a reply for a request's body and headers, or None to hang up."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.respond, server.closing = respond, Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()

"""A LIMS's end of a webhook, on loopback."""

import base64
import secrets
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.answers, self.received = defaultdict(list), defaultdict(list)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def webhook(self, path, *answers):
        """A job's `webhook`. Posts to it get these statuses in turn, and 204 after them."""
        self.answers[path] = list(answers)
        return {"url": f"http://{self.address}{path}", "secret": SECRET}

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.received[self.path].append((body, dict(self.headers)))
        answers = self.server.answers[self.path]
        self.send_response(answers.pop(0) if answers else 204)
        self.send_header("Location", "/redirected")
        self.end_headers()

    def log_message(self, *_):
        pass

"""Other systems, on loopback."""

import json
import socketserver
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import standardwebhooks


class _Served:
    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class WebhookReceiver(_Served, ThreadingHTTPServer):
    """Answers with each of `statuses` in turn, then 200. A status of None never answers."""

    def __init__(self, *statuses):
        super().__init__(("127.0.0.1", 0), _WebhookHandler)
        self.statuses, self.posts, self.origin = list(statuses), [], f"http://127.0.0.1:{self.server_port}"

    def events(self, secret):
        return [standardwebhooks.Webhook(secret).verify(body, headers) for headers, body in self.posts]

    @property
    def types(self):
        return [json.loads(body)["type"] for _, body in self.posts]


class _WebhookHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append((dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        if status is None:
            self.rfile.read(1)
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


class MailServer(_Served, socketserver.ThreadingTCPServer):
    """Just enough SMTP to take a message."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _MailHandler)
        self.messages, self.url = [], f"smtp://127.0.0.1:{self.server_address[1]}"


class _MailHandler(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.messages.append(b"".join(iter(self.rfile.readline, b".\r\n")).decode())
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")

"""An HTTP server in front of Django's test client, so that a browser can load pages from the test's database."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread

from django.db import connections

FORWARDED_HEADER_PREFIXES = ("hx-", "accept")


@contextmanager
def serve_test_client(client):
    """Yield the URL of a server that forwards each request to `client`, and so is logged in as its user."""
    # The test's rows are uncommitted, so the handler threads share its connection, one request at a time.
    connection = connections["default"]
    connection_lock = Lock()

    class Handler(BaseHTTPRequestHandler):
        def forward_request(self):
            request_body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {
                name: value
                for name, value in self.headers.items()
                if name.lower().startswith(FORWARDED_HEADER_PREFIXES)
            }
            with connection_lock:
                connections["default"] = connection
                content_type = self.headers["Content-Type"]
                response = client.generic(self.command, self.path, request_body, content_type, headers=headers)
                response_body = response.getvalue()
            self.send_response(response.status_code)
            for name, value in response.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response_body)

        do_GET = do_POST = forward_request

        def log_message(self, *_):
            """Suppress the access log."""

    connection.inc_thread_sharing()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            with connection_lock:
                connection.dec_thread_sharing()

"""A local mock of the Hugging Face API, which serves one model with a main branch and one pull request."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

MODEL_NAME = "owner/model"
MAIN_COMMIT = "a" * 40
PULL_REQUEST_COMMIT = "b" * 40
PICKLE_MODEL_FILES = {"config.json": "{}", "vocab.txt": "word", "pytorch_model.bin": "pickle", "modeling.py": "code"}
SAFETENSORS_MODEL_FILES = PICKLE_MODEL_FILES | {"model.safetensors": "weights"}
_TIMESTAMP = "2024-01-01T00:00:00.000Z"


class MockHubServer(ThreadingHTTPServer):
    """A server on a free local port, whose attributes a test sets to control the responses."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockHubHandler)
        self.files_by_commit = {MAIN_COMMIT: SAFETENSORS_MODEL_FILES, PULL_REQUEST_COMMIT: SAFETENSORS_MODEL_FILES}
        self.pull_request_author = ""  # "" means that there is no pull request
        self.pull_request_parent = MAIN_COMMIT
        self.error = None  # a (status, X-Error-Code) to return for every request
        self.requested_paths = []
        self.may_respond = threading.Event()  # requests block while it is clear
        self.may_respond.set()


class MockHubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        path = unquote(urlsplit(self.path).path)
        server.requested_paths.append(path)
        server.may_respond.wait()
        commit = PULL_REQUEST_COMMIT if "refs/pr/1" in path or PULL_REQUEST_COMMIT in path else MAIN_COMMIT
        if server.error:
            status, error_code = server.error
            self.send_content("{}", {"X-Error-Code": error_code}, status)
        elif "/resolve/" in path:
            content = server.files_by_commit[commit][path.rpartition("/")[2]]
            self.send_content(content, {"ETag": hashlib.sha256(content.encode()).hexdigest(), "X-Repo-Commit": commit})
        else:
            self.send_content(json.dumps(self.build_api_response(path, commit)), {})

    do_HEAD = do_GET

    def build_api_response(self, path, commit):
        """Return the JSON of the pull requests, of the pull request's commits, or of the model at `commit`."""
        server = self.server
        if path.endswith("/discussions"):
            pull_request = {
                "title": "",
                "status": "open",
                "num": 1,
                "isPullRequest": True,
                "createdAt": _TIMESTAMP,
                "repo": {"name": MODEL_NAME, "type": "model"},
                "author": {"name": server.pull_request_author},
            }
            discussions = [pull_request] if server.pull_request_author else []
            return {"count": len(discussions), "start": 0, "discussions": discussions}
        if "/commits/" in path:
            return [
                {"id": commit_hash, "authors": [], "date": _TIMESTAMP, "title": "", "message": ""}
                for commit_hash in (PULL_REQUEST_COMMIT, server.pull_request_parent)
            ]
        files = [{"rfilename": filename} for filename in server.files_by_commit[commit]]
        return {"id": MODEL_NAME, "sha": commit, "siblings": files}

    def send_content(self, content, headers, status=200):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content.encode())

    def log_message(self, *arguments):
        """Suppress the request log."""


@contextmanager
def serve_mock_hub():
    """Yield a MockHubServer that runs in a background thread."""
    with MockHubServer() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield server
        server.shutdown()


def write_model_files(directory, content_by_filename):
    """Write text files to `directory`, and return its path as a model name for `fetch_model`."""
    for filename, content in content_by_filename.items():
        (directory / filename).write_text(content)
    return str(directory)

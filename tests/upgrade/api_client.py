"""A client of a running server's API, authenticated by a token."""

from itertools import count

import requests

from benchmarks.services import wait_until


class ApiClient:
    """A client of the server at `url`. Paths are relative to `/api/v1/`. The `fetch_*` methods assert success."""

    def __init__(self, url, token):
        self.url = url
        self.token = token

    def send_request(self, method, path, **options):
        """Return the response, whatever its status. `options` are keyword arguments of `requests.request`."""
        with requests.Session() as session:
            session.trust_env = False
            headers = {"Authorization": f"Bearer {self.token}"}
            return session.request(method, f"{self.url}/api/v1/{path}", headers=headers, timeout=120, **options)

    def fetch_response(self, path, method="GET", **options):
        response = self.send_request(method, path, **options)
        assert response.ok, f"{method} {path} returned {response.status_code}: {response.text[:300]}"
        return response

    def fetch_json(self, path, method="GET", **options):
        return self.fetch_response(path, method, **options).json()

    def fetch_list(self, path, **query):
        """Return the results of all pages."""
        rows = []
        for page_number in count(1):
            page = self.fetch_json(path, params=query | {"page_size": 1000, "page": page_number})
            rows += page["results"]
            if not page["next"]:
                break
        return rows

    def wait_for_result(self, job_id):
        """Wait until the job ends, assert that it succeeded, and return the ids of what it created."""
        path = f"jobs/{job_id}/"
        wait_until(lambda: self.fetch_json(path)["state"] not in ("queued", "running"), f"job {job_id}")
        job = self.fetch_json(path)
        assert job["state"] == "done", job
        return job["result"]

"""The client with which each app tests its API endpoints."""

from rest_framework.test import APIClient


class AssertingApiClient(APIClient):
    """An API client that asserts the status code of each response."""

    def call_api(self, method, path, data=None, status=None, format="json"):
        """Request `path`, relative to /api/v1/, and return the parsed JSON, or the bytes of a download.

        Assert that the status code is `status` or, by default, below 300.
        """
        response = getattr(self, method)(f"/api/v1/{path}", data, format=format)
        has_expected_status = response.status_code == status if status else response.status_code < 300
        assert has_expected_status, f"{response.status_code}: {response.content.decode()}"
        if response.streaming:
            return b"".join(response.streaming_content)
        return response.content and response.json()

    def list_results(self, path, **query):
        """Return the items on the first page of the list at `path`."""
        return self.call_api("get", path, query)["results"]

"""Fixtures that run Chromium against a real `arsa serve` process with the demo data."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import Server, accept_invitation, find_chromium, launch_chromium

TIMEOUT_MS = 90_000

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on the PATH or in ARSA_CHROMIUM")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def server(browser, demo_home):
    """Start a server. The test fails if the server logs a traceback."""
    with Server(demo_home) as server:
        yield server
    assert "Traceback" not in server.log_path.read_text()


@pytest.fixture
def create_user_page(browser, server):
    """Return a function that accepts `invitation_url` as `username` in a new browser context, and returns its page.

    The test fails if a page raises a script error, violates the CSP or requests a URL outside the server.
    """
    contexts, errors = [], []

    def record_csp_violation(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def record_external_request(request):
        if not request.url.startswith(server.url):
            errors.append(request.url)

    def create_page(invitation_url, username):
        context = browser.new_context(base_url=server.url, viewport={"width": 1360, "height": 900})
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", record_csp_violation)
        page.on("request", record_external_request)
        accept_invitation(page, invitation_url, username)
        return page

    yield create_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(create_user_page, server):
    """Return the page of the first admin, who has every role."""
    return create_user_page(server.admin_link, "admin")

"""Requests that the account tests share. Each request without a given client uses a new browser session."""

import re

from django.test import Client

from tests.populated import PASSWORD

NEW_PASSWORD = "quite another one"
NEW_PASSWORD_FIELDS = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}


def accept_invitation(link, username="new", password=PASSWORD):
    return Client().post(link, {"username": username, "password1": password, "password2": password})


def submit_login(username, password, ip_address="127.0.0.1"):
    """Return the response to a login: 302 for success, 200 for invalid credentials, or 429 for a lockout."""
    return Client(REMOTE_ADDR=ip_address).post("/login/", {"username": username, "password": password})


def create_session(user):
    """Return a new client that has logged in as `user` through the login page."""
    client = Client()
    client.post("/login/", {"username": user.username, "password": PASSWORD})
    assert client.get("/").status_code == 200
    return client


def extract_link(response):
    """Return the path of the one-time link that `response` shows."""
    return re.search(r"/join/[\w-]+/", response.text)[0]


def create_password_link(admin, user):
    return extract_link(admin.post(f"/people/{user.pk}/", {"action": "password"}))

"""Login lockouts, password reset links and password changes."""

from datetime import timedelta

import pytest
from django.test import Client

from arsa_site.accounts import services, tokens
from arsa_site.accounts.models import Link
from tests.arsa_site.accounts.steps import (
    NEW_PASSWORD,
    NEW_PASSWORD_FIELDS,
    create_password_link,
    create_session,
    submit_login,
)
from tests.populated import PASSWORD


def test_failed_logins_lock_out_only_that_username_from_that_ip_address(admin, linguist):
    for username in ("admin", "ADMIN", "Admin", "admin", "aDmin"):
        submit_login(username, "incorrect")
    assert submit_login("admin", PASSWORD).status_code == 429
    assert submit_login("linguist", PASSWORD).status_code == 302
    assert submit_login("admin", PASSWORD, ip_address="127.0.0.2").status_code == 302


def test_an_admin_link_sets_the_password_and_clears_the_lockout(admin):
    for _ in range(5):
        submit_login("admin", "incorrect")
    Client().post(services.create_admin_link(admin.user), NEW_PASSWORD_FIELDS)
    assert submit_login("admin", NEW_PASSWORD).status_code == 302


def test_only_the_latest_reset_link_works_once_and_it_revokes_all_sessions_and_tokens(admin, linguist):
    secret = tokens.issue_token(user=linguist.user, name="script")
    replaced_link = create_password_link(admin, linguist.user)
    link = create_password_link(admin, linguist.user)
    assert linguist.get("/").status_code == 200
    status_codes = [Client().post(path, NEW_PASSWORD_FIELDS).status_code for path in (replaced_link, link, link)]
    assert status_codes == [404, 302, 404]
    assert linguist.get("/").url.startswith("/login/")
    assert tokens.authenticate_token(secret) is None
    assert submit_login("linguist", PASSWORD).status_code == 200
    assert submit_login("linguist", NEW_PASSWORD).status_code == 302


def test_a_reset_link_expires_after_one_day(admin, linguist):
    link = create_password_link(admin, linguist.user)
    Link.objects.update(expires=Link.objects.get().expires - timedelta(days=1))
    assert Client().post(link, NEW_PASSWORD_FIELDS).status_code == 404


def test_a_reset_link_cannot_be_created_for_a_deactivated_user(admin, linguist):
    user_path = f"/people/{linguist.user.pk}/"
    admin.post(user_path, {"action": "deactivate"})
    assert "Activate this account first" in admin.post(user_path, {"action": "password"}, follow=True).text


@pytest.mark.parametrize("revoke_tokens", [False, True])
def test_a_password_change_revokes_other_sessions_and_reset_links_and_optionally_tokens(admin, linguist, revoke_tokens):
    other_session = create_session(linguist.user)
    link = create_password_link(admin, linguist.user)
    secret = tokens.issue_token(user=linguist.user, name="script")
    assert "incorrectly" in linguist.post("/password/", NEW_PASSWORD_FIELDS | {"old_password": "incorrect"}).text

    form_values = NEW_PASSWORD_FIELDS | {"old_password": PASSWORD} | ({"revoke_tokens": "on"} if revoke_tokens else {})
    assert "Your password has been changed" in linguist.post("/password/", form_values, follow=True).text
    assert linguist.get("/").status_code == 200
    assert other_session.get("/").status_code == 302
    assert Client().get(link).status_code == 404
    assert tokens.authenticate_token(secret) == (None if revoke_tokens else linguist.user)

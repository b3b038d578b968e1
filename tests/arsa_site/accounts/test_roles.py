"""Changing a user's roles, deactivating a user, and the audit events of account changes."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection, transaction
from django.test import Client

from arsa_site.accounts import services, tokens
from arsa_site.accounts.models import User
from arsa_site.audit.models import Event
from arsa_site.core.errors import InputError
from tests.arsa_site.accounts.steps import (
    NEW_PASSWORD,
    NEW_PASSWORD_FIELDS,
    accept_invitation,
    create_password_link,
    create_session,
    submit_login,
)
from tests.populated import PASSWORD


def test_a_deactivated_user_is_logged_out_and_cannot_log_in(admin, linguist):
    admin.post(f"/people/{linguist.user.pk}/", {"roles": ["linguist"], "action": "deactivate"})
    assert linguist.get("/").url.startswith("/login/")
    assert submit_login("linguist", PASSWORD).status_code == 200


def test_reactivating_a_user_restores_no_session_or_token(admin, linguist):
    secret = tokens.issue_token(user=linguist.user, name="script")
    for action in ("deactivate", "activate"):
        admin.post(f"/people/{linguist.user.pk}/", {"action": action})
    assert linguist.get("/").status_code == 302
    assert tokens.authenticate_token(secret) is None
    assert create_session(linguist.user).get("/").status_code == 200
    assert admin.get("/").status_code == 200


def test_the_last_active_admin_cannot_be_demoted_or_deactivated(admin):
    for change in ({"roles": ["linguist"]}, {"roles": ["admin"], "action": "deactivate"}):
        response = admin.post(f"/people/{admin.user.pk}/", change, follow=True)
        assert "At least one active admin is required" in response.text
    assert list(services.list_active_admins()) == [admin.user]


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
def test_one_admin_remains_when_the_last_two_remove_their_own_access_concurrently(db):
    """Each thread has its own connection, outside the test's transaction, so its commits are real."""

    def submit_to_thread(function):
        def run_and_disconnect():
            try:
                return function()
            finally:
                connection.close()

        return pool.submit(run_and_disconnect)

    def create_admins():
        return [User.objects.create(username=username, is_admin=True) for username in ("first", "second")]

    def deactivate_second_admin():
        services.change_access(user=second_admin, active=False, actor=second_admin)

    @transaction.atomic
    def demote_first_admin():
        """Start the second admin's change while this transaction is open, and return its future."""
        services.change_access(user=first_admin, roles=["linguist"], actor=first_admin)
        future = submit_to_thread(deactivate_second_admin)
        wait([future], timeout=0.5)
        return future

    def delete_committed_rows():
        Event.objects.all().delete()
        User.objects.all().delete()

    with ThreadPoolExecutor(2) as pool:
        first_admin, second_admin = submit_to_thread(create_admins).result()
        try:
            deactivation = submit_to_thread(demote_first_admin).result()
            assert isinstance(deactivation.exception(), InputError)
            assert list(services.list_active_admins()) == [second_admin]
        finally:
            submit_to_thread(delete_committed_rows).result()


def test_saving_a_password_from_a_stale_user_does_not_restore_a_removed_role(admin, create_user_client):
    stale_user = create_user_client("admin", name="other").user
    services.change_access(user=stale_user, roles=["annotator"], actor=admin.user)
    stale_user.set_password(NEW_PASSWORD)
    services.change_password(user=stale_user, revoke_tokens=False)
    assert list(services.list_active_admins()) == [admin.user]


def test_each_effective_account_change_is_logged_with_its_actor(admin):
    accept_invitation(services.create_invitation(roles=["annotator"], note="Huda", actor=admin.user))
    user = User.objects.get(username="new")
    for change in ({"roles": "linguist"}, {"roles": "linguist"}, {"action": "deactivate"}, {"action": "activate"}):
        admin.post(f"/people/{user.pk}/", change)
    Client().post(create_password_link(admin, user), NEW_PASSWORD_FIELDS)
    admin.post(f"/people/{admin.user.pk}/", {"roles": "linguist"})  # rejected, because this is the last admin
    events = Event.objects.order_by("pk")
    assert [f"{event.actor} {event} {event.roles_before} {event.roles_after}" for event in events] == [
        "admin invite Huda [] ['annotator']",
        "new join Huda [] ['annotator']",
        "admin roles new ['annotator'] ['linguist']",
        "admin deactivate new [] []",
        "admin activate new [] []",
        "admin password_link new [] []",
        "new password_reset new [] []",
    ]

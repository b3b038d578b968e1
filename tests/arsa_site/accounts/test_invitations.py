"""Creating accounts through one-time invitation links."""

import re
from datetime import timedelta

from django.utils import timezone

from arsa_site.accounts import services
from arsa_site.accounts.models import Link, User
from tests.arsa_site.accounts.steps import accept_invitation, extract_link


def test_an_invitation_creates_one_account_with_its_roles_and_its_token_is_not_stored(admin):
    link = extract_link(admin.post("/people/", {"roles": ["linguist", "annotator"]}))
    assert accept_invitation(link).url == "/"
    assert User.objects.get(username="new").roles == ["linguist", "annotator"]
    assert accept_invitation(link, "second").status_code == 404
    token = link.split("/")[2]
    assert token not in str(list(Link.objects.values()))


def test_an_expired_or_revoked_invitation_returns_404(admin):
    expired_link = services.create_invitation(roles=["annotator"], note="expired", actor=admin.user)
    revoked_link = services.create_invitation(roles=["annotator"], note="revoked", actor=admin.user)
    Link.objects.filter(note="expired").update(expires=timezone.now() - timedelta(seconds=1))
    admin.post(f"/people/links/{Link.objects.get(note='revoked').pk}/withdraw/")
    assert accept_invitation(expired_link).status_code == 404
    assert accept_invitation(revoked_link).status_code == 404


def test_a_duplicate_username_in_another_case_or_a_weak_password_leaves_the_invitation_valid(admin):
    link = services.create_invitation(roles=["annotator"], note="", actor=admin.user)
    assert "A user with this username already exists" in accept_invitation(link, "ADMIN").text
    assert "too common" in accept_invitation(link, "x", password="password").text
    assert accept_invitation(link).status_code == 302


def test_deactivating_an_admin_revokes_their_invitations(admin, create_user_client):
    other_admin = create_user_client("admin", name="other").user
    link = services.create_invitation(roles=["admin"], note="", actor=other_admin)
    admin.post(f"/people/{other_admin.pk}/", {"roles": ["admin"], "action": "deactivate"})
    assert accept_invitation(link).status_code == 404


def test_admin_link_initialises_an_empty_home_with_a_private_secret_key(run_arsa, tmp_path):
    assert re.fullmatch(r"http://127\.0\.0\.1:8000/join/[\w-]{40,}/\n", run_arsa("admin_link").out)
    assert (tmp_path / "home/secret_key").stat().st_mode & 0o077 == 0

"""Personal API tokens."""

from arsa_site.accounts.models import Token
from tests.api_client import AssertingApiClient


def test_a_token_is_shown_once_stored_hashed_and_revocable_only_by_its_owner(researcher, admin):
    secret = researcher.post("/tokens/", {"name": "Notebook"}).context["token_secret"]
    api_client = AssertingApiClient()
    api_client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    assert secret not in researcher.get("/tokens/").text
    assert secret not in str(list(Token.objects.values()))

    revoke_path = f"/tokens/{Token.objects.get().pk}/revoke/"
    admin.post(revoke_path)
    assert api_client.call_api("get", "people/me/")["roles"] == ["researcher"]
    researcher.post(revoke_path)
    api_client.call_api("get", "people/me/", status=401)


def test_the_token_of_a_deactivated_user_is_rejected(create_api_client):
    admin = create_api_client("admin")
    admin.user.is_active = False
    admin.user.save()
    admin.call_api("get", "people/me/", status=401)

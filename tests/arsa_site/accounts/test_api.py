"""The REST API for users and invitations."""

from tests.arsa_site.accounts.steps import accept_invitation


def test_an_admin_invites_a_user_changes_their_roles_and_deactivates_them(create_api_client, client):
    admin = create_api_client("admin")
    admin.call_api("post", "invitations/", {"roles": ["owner"]}, status=400)
    link = admin.call_api("post", "invitations/", {"roles": ["annotator"], "note": "a"})["url"]
    revoked_link = admin.call_api("post", "invitations/", {"roles": ["annotator"], "note": "b"})["url"]
    admin.call_api("delete", f"invitations/{admin.list_results('invitations/')[1]['id']}/")
    assert client.get(revoked_link).status_code == 404

    accept_invitation(link, "new")
    user_path = f"people/{admin.list_results('people/')[-1]['id']}/"
    assert admin.call_api("patch", user_path, {"roles": ["linguist"]})["is_active"]
    assert admin.call_api("patch", user_path, {"is_active": False})["roles"] == ["linguist"]
    error = admin.call_api("patch", f"people/{admin.user.pk}/", {"is_active": False}, status=400)
    assert "one active admin" in error["detail"]
    assert [event["act"] for event in admin.list_results("audit/", q="new")] == ["deactivate", "roles"]

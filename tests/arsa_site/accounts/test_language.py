"""The interface language that is saved on each account."""

from django.test import Client

from arsa_site.accounts.models import User
from tests.arsa_site.accounts.steps import create_session
from tests.populated import PASSWORD


def test_a_valid_language_applies_to_all_sessions_of_its_user_and_to_no_other_user(admin, linguist):
    other_session = create_session(linguist.user)
    for language in ("ar", "invalid"):
        linguist.post("/language/", {"language": language})
    assert 'lang="ar" dir="rtl"' in other_session.get("/", headers={"Accept-Language": "en"}).text
    assert 'lang="en" dir="ltr"' in admin.get("/").text
    other_session.post("/language/", {"language": "en"})
    assert 'lang="en" dir="ltr"' in linguist.get("/").text


def test_a_language_selected_before_login_is_saved_unless_the_account_has_one(admin, linguist):
    admin.post("/language/", {"language": "en"})
    for username in ("admin", "linguist"):
        client = Client()
        client.post("/language/", {"language": "ar"})
        client.post("/login/", {"username": username, "password": PASSWORD})
    assert dict(User.objects.values_list("username", "language")) == {"admin": "en", "linguist": "ar"}

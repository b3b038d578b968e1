"""The page and API routes of the accounts app."""

from django.contrib.auth import views as auth
from django.urls import path

from arsa_site.accounts import language, views
from arsa_site.accounts.access import allow_anonymous
from arsa_site.accounts.api import InvitationsViewSet, PeopleViewSet
from arsa_site.api.routing import build_routes

urlpatterns = [
    path("login/", allow_anonymous(views.UserLoginView.as_view()), name="login"),
    path("logout/", allow_anonymous(auth.LogoutView.as_view()), name="logout"),
    path("language/", language.switch_language, name="set_language"),
    path("join/<slug:token>/", views.redeem_link, name="join"),
    path("password/", views.change_password, name="password"),
    path("tokens/", views.list_tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke_token"),
    path("people/", views.list_users, name="users"),
    path("people/<int:pk>/", views.edit_user, name="edit_user"),
    path("people/links/<int:pk>/withdraw/", views.revoke_link, name="revoke_link"),
]
api_urlpatterns = build_routes(
    {
        "people": PeopleViewSet,
        "invitations": InvitationsViewSet,
    }
)

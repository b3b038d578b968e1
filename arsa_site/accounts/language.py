"""The interface language of each user: the one saved on the account or, until one is saved, the browser's."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django.views.i18n import set_language

from arsa_site.accounts.access import Request, allow_anonymous
from arsa_site.accounts.models import User


class LanguageMiddleware(MiddlewareMixin):
    """Activate the account's language, if it has one, instead of the language from the cookie or the browser."""

    def process_request(self, request: Request) -> None:
        if request.user.is_authenticated and request.user.language:
            translation.activate(request.user.language)
            request.LANGUAGE_CODE = request.user.language


@allow_anonymous
def switch_language(request: Request) -> HttpResponse:
    """Save the posted language on the account, if any, and in a cookie, which applies to the login page."""
    if request.user.is_authenticated:
        _save_language(request.user, request.POST.get("language"))
    return set_language(request)


def save_cookie_language(request: HttpRequest, user: User) -> None:
    """Save the language that was selected before login on `user`, unless the account already has a language."""
    if not user.language:
        _save_language(user, request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME))


def _save_language(user: User, language_code: str | None) -> None:
    """Update the user's row with `language_code`. Ignore a code that is not in `settings.LANGUAGES`."""
    if language_code in dict(settings.LANGUAGES):
        User.objects.filter(pk=user.pk).update(language=language_code)

"""Audit logging of downloads. It is middleware so that no page or API view can omit it."""

from django.http import HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import parse_header_parameters

from arsa_site.accounts.access import Request
from arsa_site.audit import log
from arsa_site.audit.models import Action


class ExportLogMiddleware(MiddlewareMixin):
    """Record an export event for each response that is an attachment, except for HEAD requests."""

    def process_response(self, request: Request, response: HttpResponseBase) -> HttpResponseBase:
        disposition, parameters = parse_header_parameters(response.get("Content-Disposition", ""))
        if disposition == "attachment" and request.method != "HEAD":
            # For an API request, DRF has already set `request.user` to the token's owner.
            actor = request.user if request.user.is_authenticated else None
            log.record_event(Action.EXPORT, parameters.get("filename", ""), actor=actor, source=request.get_full_path())
        return response

"""The root URL configuration, which mounts each app's pages and API routes."""

from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from arsa_site.accounts import urls as account_urls
from arsa_site.accounts.access import allow_anonymous
from arsa_site.api import views as api_views
from arsa_site.audit import urls as audit_urls
from arsa_site.deletions import urls as deletion_urls
from arsa_site.jobs import urls as job_urls
from arsa_site.monitoring import health

handler500 = "arsa_site.web.error_pages.render_server_error"
api_urlpatterns = [
    path("", allow_anonymous(api_views.show_docs), name="api_docs"),
    path("schema/", allow_anonymous(SpectacularJSONAPIView.as_view(authentication_classes=[])), name="api_schema"),
    path("", include("analysis.api.urls")),
    path("", include("annotation.api.urls")),
    path("", include("lexicon.api.urls")),
    *account_urls.api_urlpatterns,
    *audit_urls.api_urlpatterns,
    *deletion_urls.api_urlpatterns,
    *job_urls.api_urlpatterns,
    re_path("", allow_anonymous(api_views.reject_unknown_route), name="api_unknown"),
]
urlpatterns = [
    path("", include(account_urls)),
    path("health", health.check_health, name="health"),
    path("", include(deletion_urls)),
    path("audit/", include(audit_urls)),
    path("api/v1/", include(api_urlpatterns)),
    path("jobs/", include(job_urls)),
    path("lexicons/", include("lexicon.urls")),
    path("", include("annotation.urls")),
    path("", include("analysis.urls")),
]

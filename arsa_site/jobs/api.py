"""The API endpoints that list, cancel and retry jobs."""

from typing import override

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from arsa_site.accounts.access import ANALYST_ROLES
from arsa_site.api.base import JOB_RESPONSE, BaseViewSet, JobOutput, build_job_response, declare_endpoint
from arsa_site.jobs import services
from arsa_site.jobs.models import Job


class JobsViewSet(BaseViewSet):
    queryset = Job.objects.none()
    filterset_fields = ["state"]

    @override
    def get_queryset(self) -> QuerySet[Job]:
        if not self.user.is_authenticated:  # during the generation of the OpenAPI schema
            return self.queryset
        return services.list_visible_jobs(self.user).order_by("-pk")

    @declare_endpoint(ANALYST_ROLES, JobOutput(many=True))
    def list(self, request: Request) -> Response:
        """List your jobs, or all users' jobs if you are an admin"""
        return self.paginate_filtered(JobOutput)

    @declare_endpoint(ANALYST_ROLES, JobOutput)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Get a job's progress, and its result or error"""
        return Response(JobOutput(self.get_object()).data)

    @declare_endpoint(ANALYST_ROLES, JOB_RESPONSE, route="POST {id}/cancel")
    def cancel(self, request: Request, pk: str) -> Response:
        """Request the cancellation of a job"""
        job = self.get_object()
        services.cancel_job(job)
        return build_job_response(job)

    @declare_endpoint(ANALYST_ROLES, JOB_RESPONSE, route="POST {id}/retry")
    def retry(self, request: Request, pk: str) -> Response:
        """Retry a failed or cancelled job"""
        job = self.get_object()
        services.retry_job(job, actor=self.user)
        return build_job_response(job)

"""The job table, which is both the queue and the history of background work."""

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.urls import reverse
from django.utils.translation import gettext_lazy as _


class State(models.TextChoices):
    QUEUED = "queued", _("Pending")
    RUNNING = "running", _("Running")
    DONE = "done", _("Completed")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


ACTIVE_STATES = (State.QUEUED, State.RUNNING)
RETRYABLE_STATES = (State.FAILED, State.CANCELLED)
MAX_ATTEMPTS = 3  # a job fails after its worker has died this many times


class Job(models.Model):
    """One invocation of a registered task. A job with a `parent` is a subtask, which users do not see."""

    task = models.CharField(max_length=200)  # a name in `hooks.TASKS`
    params = models.JSONField(default=dict)  # the keyword arguments of the task's functions
    # Serialised rows that the task's cleanup deletes, and that a retry inserts again.
    created_rows = models.JSONField(default=list)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="subtasks")
    title = models.JSONField()  # a serialised Message
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0)  # the number of times that a worker has claimed the job
    attempt_limit = models.PositiveSmallIntegerField(default=MAX_ATTEMPTS)  # each retry increases it
    worker = models.CharField(max_length=100, blank=True)  # "hostname:pid" of the latest attempt
    heartbeat = models.DateTimeField(null=True, db_index=True)
    progress = models.FloatField(default=0)
    cancel_requested = models.BooleanField(default=False)
    error = models.JSONField(null=True)  # a serialised Message
    result_url = models.CharField(max_length=200, blank=True)  # for a subtask, the stored file with its arrays
    created = models.DateTimeField(auto_now_add=True)
    queued = models.DateTimeField(db_default=Now())  # the time of creation, or of the latest retry
    finished = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(state__in=State.values), name="job_state"),
            models.CheckConstraint(condition=models.Q(progress__range=(0, 1)), name="job_progress"),
        ]

    def __str__(self) -> str:
        return f"{self.task} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def is_retryable(self) -> bool:
        return self.state in RETRYABLE_STATES

    @property
    def cache_directory(self) -> str:
        """The storage directory in which a job and its subtasks exchange files."""
        return f"cache/parts/{self.parent_id or self.pk}"

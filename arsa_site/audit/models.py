"""The audit log's model."""

from typing import TypedDict

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from arsa_site.accounts.models import get_role_labels


class Action(models.TextChoices):
    """The types of audit event."""

    EXPORT = "export", _("Exported")
    BACKUP = "backup", _("Backed up")
    DELETE = "delete", _("Deleted")
    RESTORE = "restore", _("Restored")
    REMOVE = "remove", _("Deleted permanently")
    UNDO_IMPORT = "undo_import", _("Undid an import")
    INVITE = "invite", _("Invited")
    JOIN = "join", _("Joined")
    ROLES = "roles", _("Changed roles")
    DEACTIVATE = "deactivate", _("Deactivated")
    ACTIVATE = "activate", _("Activated")
    PASSWORD_LINK = "password_link", _("Created a password reset link")
    PASSWORD_RESET = "password_reset", _("Reset a password")
    PASSWORD_CHANGE = "password_change", _("Changed a password")


class RoleChanges(TypedDict):
    """The translated names of the roles that an event added to a user and removed from the user."""

    added: list[str]
    removed: list[str]


class Event(models.Model):
    """One entry of the append-only audit log.

    `subject` is text, not a foreign key, so that the event survives the subject's deletion. `actor` is null for a
    command or a periodic task.
    """

    action = models.CharField(max_length=20, choices=Action)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    subject = models.TextField(blank=True)
    source = models.TextField(blank=True)  # a URL or a command line
    roles_before = models.JSONField(default=list)
    roles_after = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"

    @property
    def role_changes(self) -> RoleChanges:
        before, after = self.roles_before, self.roles_after
        return {
            "added": get_role_labels(role for role in after if role not in before),
            "removed": get_role_labels(role for role in before if role not in after),
        }

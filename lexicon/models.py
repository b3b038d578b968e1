"""Database models for lexicons, their revision history, releases, comments, flag dismissals and proposals."""

from collections.abc import Iterable, Sequence
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arsa_site.deletions.models import Deletable, SoftDeleteManager
from arsa_site.web import builtin_names
from lexicon.edits import Edit
from lexicon.entries import FIELDS, MAX_SCORE, MAX_TERM_LENGTH, MIN_SCORE, Entry, Kind

# A (lexicon id, revision) pair for each lexicon of a chain: the base lexicon, then each descendant down to the lexicon
# in question. A parent can be edited independently of its children, so only the whole chain identifies the entries.
type LexiconRevisions = tuple[tuple[int, int], ...]


def as_lexicon_revisions(pairs: Iterable[Sequence[int]]) -> LexiconRevisions:
    """Convert `pairs`, the nested lists of a JSON column, to nested tuples, which can be used as a cache key."""
    return tuple((lexicon_id, revision) for lexicon_id, revision in pairs)


def get_revision_number(lexicon_revisions: LexiconRevisions) -> int:
    """Return the revision of the last lexicon in the chain `lexicon_revisions`."""
    _lexicon_id, revision = lexicon_revisions[-1]
    return revision


class LexiconQuerySet(models.QuerySet["Lexicon"]):
    """Filters on the state of a lexicon."""

    def filter_ready(self) -> Self:
        """Exclude the lexicons whose first import has not finished."""
        return self.filter(is_ready=True)

    def filter_editable(self) -> Self:
        """Return the ready lexicons that are not built in."""
        return self.filter_ready().filter(builtin="")


LexiconManager = SoftDeleteManager.from_queryset(LexiconQuerySet)


class Lexicon(Deletable):
    """A named set of entries. It stores only those that differ from its parent's, and inherits the rest."""

    name = models.CharField(_("Name"), max_length=120)
    source = models.CharField(_("Source"), max_length=300, blank=True)
    terms = models.CharField(_("Terms of use"), max_length=300, blank=True)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    layer = models.PositiveSmallIntegerField(default=0)  # the number of ancestors
    builtin = models.CharField(max_length=20, blank=True)  # "base" or "starter": only an upgrade modifies these
    file_hash = models.CharField(max_length=64, blank=True)  # SHA-256 of the files that it was imported from
    revision = models.PositiveIntegerField(default=0)
    is_ready = models.BooleanField(default=False)  # false until its first change set is published
    created = models.DateTimeField(auto_now_add=True)

    objects = LexiconManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"],
                condition=Q(deletion=None),
                name="lexicon_name",
                violation_error_message=_("A lexicon with this name already exists."),
            ),
            models.UniqueConstraint(fields=["builtin"], condition=~Q(builtin=""), name="unique_builtin_lexicon"),
            models.CheckConstraint(
                condition=Q(parent__isnull=False) | Q(builtin="base"), name="lexicon_parent_required"
            ),
            models.CheckConstraint(condition=Q(builtin="") | Q(deletion=None), name="builtin_lexicon_not_deleted"),
        ]

    def __str__(self) -> str:
        return gettext(self.name) if self.builtin else builtin_names.translate_name(self.name)

    def get_absolute_url(self) -> str:
        return reverse("lexicon", args=[self.pk])


class Action(models.TextChoices):
    """The operation that created a change set."""

    CREATE = "create", _("Created")
    IMPORT = "import", _("Import")
    UPGRADE = "upgrade", _("ARSA upgrade")
    EDIT = "edit", _("Edit")
    BULK = "bulk", _("Bulk edit")
    FIX = "fix", _("Flag fix")
    MERGE = "merge", _("Merge")
    SPLIT = "split", _("Split")
    SUGGESTION = "suggestion", _("Accepted suggestion")
    PROPOSAL = "proposal", _("Accepted proposal")
    REVERT = "revert", _("Revert")


class ChangeSet(models.Model):
    """The edits that produced one revision of a lexicon. The history is append-only."""

    lexicon = models.ForeignKey(Lexicon, models.CASCADE, related_name="change_sets")
    revision = models.PositiveIntegerField()
    lexicon_revisions = models.JSONField()  # the chain's `LexiconRevisions` after this change set
    action = models.CharField(max_length=12, choices=Action)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reason = models.CharField(max_length=500, blank=True)
    # The dataset and review that prompted the change. They are not foreign keys, because `annotation` imports this app.
    dataset_id = models.BigIntegerField(null=True)
    review_id = models.BigIntegerField(null=True)
    reverts = models.ForeignKey("self", models.CASCADE, null=True, related_name="reverted_by")
    edit_count = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lexicon", "revision"], name="unique_change_set_revision")]

    def __str__(self) -> str:
        return f"{self.lexicon} r{self.revision}"

    def get_absolute_url(self) -> str:
        return reverse("change_set", args=[self.lexicon_id, self.revision])


class EntryVersion(models.Model):
    """The value of one entry after one change set.

    It is effective from `revision` up to, but not including, `replaced_in`, which is null for the current version.
    The fields from `term` to `forms` are those of `Entry`. For a deletion, they contain the deleted value.
    """

    change_set = models.ForeignKey(ChangeSet, models.CASCADE, related_name="versions")
    lexicon = models.ForeignKey(Lexicon, models.CASCADE, related_name="+", db_index=False)
    revision = models.PositiveIntegerField()
    replaced_in = models.PositiveIntegerField(null=True)
    key = models.CharField(max_length=32)
    deleted = models.BooleanField(default=False)
    # True if the value equals the parent's. The entry is then inherited again, including the parent's later edits.
    inherits = models.BooleanField(default=False)
    before = models.JSONField(null=True)  # the previous value as `EntryJSON`, or null for an addition

    term = models.CharField(max_length=MAX_TERM_LENGTH)
    score = models.SmallIntegerField()
    kind = models.CharField(max_length=12)
    pos = models.CharField(max_length=12, blank=True)
    dialect = models.CharField(max_length=12, blank=True)
    emotion = models.CharField(max_length=16, blank=True)
    polarity = models.CharField(max_length=8, blank=True)
    note = models.TextField(blank=True)
    origin = models.CharField(max_length=12)
    forms = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["lexicon", "revision"])]
        constraints = [
            models.UniqueConstraint(fields=["lexicon", "key", "revision"], name="one_version_a_revision"),
            models.UniqueConstraint(
                fields=["lexicon", "key"], condition=Q(replaced_in=None), name="unique_current_entry_version"
            ),
            models.CheckConstraint(condition=Q(replaced_in__gt=F("revision")), name="replaced_later"),
            models.CheckConstraint(condition=Q(score__range=(MIN_SCORE, MAX_SCORE)), name="score_range"),
            models.CheckConstraint(condition=Q(kind__in=[kind.value for kind in Kind]), name="known_kind"),
            models.CheckConstraint(condition=~Q(term=""), name="has_a_term"),
        ]

    def __str__(self) -> str:
        return self.term

    @property
    def edit(self) -> Edit:
        """The edit that created this version."""
        before = Entry.from_json(self.before) if self.before else None
        if self.deleted:
            return Edit(before, None)
        return Edit(before, Entry.from_json({name: getattr(self, name) for name in ("key", *FIELDS)}))


class Release(models.Model):
    """A named revision of a lexicon, with the revisions of its ancestors at that time."""

    lexicon = models.ForeignKey(Lexicon, models.CASCADE, related_name="releases")
    name = models.CharField(_("Name"), max_length=60)
    lexicon_revisions = models.JSONField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lexicon", "name"], name="release_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def revision(self) -> int:
        """The revision number of the released lexicon itself."""
        return get_revision_number(self.lexicon_revisions)


class Comment(models.Model):
    """A user's comment on the entry with `key`. It is also displayed in child lexicons."""

    lexicon = models.ForeignKey(Lexicon, models.CASCADE, related_name="+")
    key = models.CharField(max_length=32, db_index=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField(_("Comment"), max_length=4_000)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text


class FlagDismissal(models.Model):
    """A record that a user dismissed a flag as a false positive. It also applies in child lexicons."""

    lexicon = models.ForeignKey(Lexicon, models.CASCADE, related_name="+")
    flag = models.CharField(max_length=16)  # `Flag.id`
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lexicon", "flag"], name="unique_flag_dismissal")]

    def __str__(self) -> str:
        return self.flag


class Proposal(models.Model):
    """An edit by a user who is not a linguist. It takes effect only if a linguist accepts it."""

    class State(models.TextChoices):
        OPEN = "open", _("Pending")
        ACCEPTED = "accepted", _("Accepted")
        DECLINED = "declined", _("Rejected")

    lexicon = models.ForeignKey(Lexicon, models.CASCADE, related_name="proposals")
    change = models.JSONField()  # `Edit.as_json()`
    reason = models.CharField(max_length=500, blank=True)
    dataset_id = models.BigIntegerField(null=True)
    review_id = models.BigIntegerField(null=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    answer = models.CharField(max_length=500, blank=True)  # the linguist's reply to the author
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(state="open", decided_by=None) | (~Q(state="open") & Q(decided_by__isnull=False)),
                name="proposal_decider_matches_state",
            )
        ]

    def __str__(self) -> str:
        return self.edit.entry.term

    @property
    def edit(self) -> Edit:
        """The proposed edit, relative to the entry's value when it was proposed."""
        return Edit.from_json(self.change)

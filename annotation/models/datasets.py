"""Datasets, their reviews, and label schemes."""

from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from arsa_site.accounts.models import User
from arsa_site.deletions.models import Deletable, SoftDeleteManager
from arsa_site.web import builtin_names
from lexicon.polarity import Polarity


class Scheme(models.Model):
    """An immutable sequence of labels."""

    name = models.CharField(max_length=120)
    builtin = models.CharField(max_length=20, blank=True)  # a key of `BUILTIN_SCHEMES`, or blank
    is_ordered = models.BooleanField(default=True)  # whether the labels form an ordinal scale

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["builtin"], condition=~Q(builtin=""), name="unique_builtin_scheme")
        ]

    def __str__(self) -> str:
        return gettext(self.name) if self.builtin else self.name


class Label(models.Model):
    """A class in a scheme, with its keyboard shortcut (`key`) and the polarity that it maps to."""

    scheme = models.ForeignKey(Scheme, models.CASCADE, related_name="labels")
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=60)
    key = models.CharField(max_length=1)
    polarity = models.CharField(max_length=8)

    class Meta:
        ordering = ["position"]
        constraints = [
            *(
                models.UniqueConstraint(fields=["scheme", field], name=f"unique_label_{field}")
                for field in ("position", "name", "key")
            ),
            models.CheckConstraint(
                condition=Q(polarity__in=[polarity.value for polarity in Polarity]), name="label_polarity_valid"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def key_codes(self) -> str:
        """The space-separated `KeyboardEvent.code` values of `key`, which do not depend on the keyboard layout."""
        return f"Digit{self.key} Numpad{self.key}" if self.key.isdigit() else f"Key{self.key.upper()}"

    @property
    def display_name(self) -> str:
        """The name to display: translated for a built-in label, and unchanged for a custom one."""
        return gettext(self.name) if self.name.endswith(self.polarity) else self.name


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def filter_ready(self) -> Self:
        """Return the published datasets, excluding those that an import or an undo keeps hidden."""
        return self.filter(is_ready=True)


DatasetManager = SoftDeleteManager.from_queryset(DatasetQuerySet)


class Dataset(Deletable):
    """A named collection of reviews, from one or more imported files."""

    name = models.CharField(_("Name"), max_length=120)
    source = models.CharField(_("Source"), max_length=300, blank=True)
    terms = models.CharField(_("Terms of use"), max_length=300, blank=True)
    scheme = models.ForeignKey(Scheme, models.PROTECT, null=True, related_name="+")  # scheme of the imported labels
    columns = models.JSONField(default=list)  # column names, indexed like `Review.extra`
    notes = models.JSONField(default=list)  # serialised Messages on what the import inferred and skipped
    file_hash = models.CharField(max_length=64, blank=True)  # SHA-256 of the first imported file
    labelled_by_model = models.BooleanField(default=False)  # whether a model produced the imported labels
    review_count = models.PositiveIntegerField(default=0)
    labels_version = models.PositiveIntegerField(default=0)  # incremented whenever final labels change
    texts_version = models.PositiveIntegerField(default=0)  # incremented by each later import and each undo
    duplicates_searched_at = models.DateTimeField(null=True)
    label_issues_searched_at = models.DateTimeField(null=True)
    is_ready = models.BooleanField(default=False)  # false until its first import is published
    created = models.DateTimeField(auto_now_add=True)

    objects = DatasetManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"],
                condition=Q(deletion=None),
                name="dataset_name",
                violation_error_message=_("A dataset with this name already exists."),
            )
        ]

    def __str__(self) -> str:
        return builtin_names.translate_name(self.name)

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def texts_cache_key(self) -> tuple[int, int, int]:
        """The cache key for values that depend only on the texts and the extra columns."""
        return self.pk, self.review_count, self.texts_version

    @property
    def imported_label_source(self) -> LabelSource:
        """The `Review.label_source` of a final label that came from an imported file."""
        return LabelSource.MODEL if self.labelled_by_model else LabelSource.IMPORT


class LabelSource(models.TextChoices):
    """How a review's final label was determined."""

    IMPORT = "import", _("from the imported file")
    MODEL = "model", _("model-labelled")
    SINGLE = "single", _("one annotator")
    UNANIMOUS = "unanimous", _("unanimous")
    MAJORITY = "majority", _("by majority")
    ADJUDICATED = "adjudicated", _("adjudicated")


class Review(models.Model):
    """A text with its final label, `label`. The text is stored exactly as imported, and is immutable."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="reviews", db_index=False)
    number = models.PositiveIntegerField()  # position in the dataset, from 1
    external_id = models.TextField(blank=True)
    held_out = models.BooleanField()
    # The first user who opened this held-out review.
    seen_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    label = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+", db_index=False)
    label_source = models.CharField(max_length=12, choices=LabelSource, blank=True)
    # The label in the imported file. Votes and decisions do not change it.
    imported_label = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+", db_index=False)
    disagreement = models.BooleanField(db_default=False)  # its annotators gave different labels
    in_dispute = models.BooleanField(db_default=False)  # pending adjudication
    set_aside = models.BooleanField(db_default=False)  # excluded from campaigns and analyses
    duplicate_group = models.PositiveIntegerField(null=True)  # shared by duplicates and near-duplicates
    duplicate_key = models.BigIntegerField()  # shared by duplicates: see `compute_duplicate_keys`
    search_key = models.TextField()  # the normalised text: see `compute_search_key`
    text = models.TextField()
    extra = models.JSONField(default=list)  # values of the other columns, indexed like `Dataset.columns`

    class Meta:
        indexes = [
            models.Index(fields=["dataset", "held_out", "label", "number"]),
            models.Index(fields=["dataset"], condition=Q(seen_by__isnull=False), name="seen_reviews"),
            models.Index(fields=["dataset", "number"], condition=Q(in_dispute=True), name="disputed_reviews"),
            models.Index(fields=["dataset", "number"], condition=Q(disagreement=True), name="disagreed_reviews"),
            models.Index(fields=["dataset", "number"], condition=Q(set_aside=True), name="reviews_set_aside"),
            models.Index(
                fields=["dataset", "duplicate_group"],
                condition=Q(duplicate_group__isnull=False),
                name="duplicate_reviews",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "number"], name="review_number"),
            models.CheckConstraint(
                condition=Q(label=None, label_source="") | (Q(label__isnull=False) & ~Q(label_source="")),
                name="label_has_a_source",
            ),
            models.CheckConstraint(condition=Q(held_out=True) | Q(seen_by=None), name="only_held_out_is_seen"),
        ]

    def __str__(self) -> str:
        return self.external_id or f"#{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.pk])

    @property
    def is_unseen_held_out(self) -> bool:
        """Whether the review is held out and no user has opened it."""
        return self.held_out and self.seen_by_id is None

    def mark_seen(self, actor: User) -> None:
        """Record in the database that `actor` opened the review, if it is held out and still unseen."""
        Review.objects.filter(pk=self.pk, held_out=True, seen_by=None).update(seen_by=actor)

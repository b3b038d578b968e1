"""The records of a dataset's imports and releases."""

from django.conf import settings
from django.db import models
from django.db.models import Q

from annotation.models.campaigns import Campaign
from annotation.models.datasets import Dataset, Review
from arsa_site.db.fields import OrderedJSONField


class ImportBatch(models.Model):
    """The import of one file, with the previous state that is required to undo it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="import_batches")
    name = models.CharField(max_length=255)
    file_hash = models.CharField(max_length=64)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # The hidden dataset that contains the new reviews until they are published. In a first import, it is `dataset`.
    staging_dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")
    # The campaign that was created from the annotators' labels in the file.
    campaign = models.ForeignKey(Campaign, models.SET_NULL, null=True, related_name="+")
    review_count_before = models.PositiveIntegerField(default=0)
    columns_before = models.JSONField(default=list)
    added_count = models.PositiveIntegerField(default=0)
    updated_count = models.PositiveIntegerField(default=0)
    unchanged_count = models.PositiveIntegerField(default=0)
    skipped_count = models.PositiveIntegerField(default=0)
    label_polarities = OrderedJSONField(default=dict)  # maps each value of the label column to a polarity
    notes = models.JSONField(default=list)  # serialised Messages
    report = OrderedJSONField(default=dict)  # a `SkippedRowReport`
    is_ready = models.BooleanField(default=False)  # false until the import is published
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset"], condition=Q(is_ready=False), name="unique_pending_import_batch")
        ]

    def __str__(self) -> str:
        return self.name


class ReviewUpdate(models.Model):
    """An import batch's change to an existing review. It never changes the text."""

    batch = models.ForeignKey(ImportBatch, models.CASCADE, related_name="review_updates")
    review = models.ForeignKey(Review, models.CASCADE, related_name="+")
    before = models.JSONField()  # [name of the imported label, `Review.extra`]
    after = models.JSONField()  # same shape as `before`
    supersedes = models.BooleanField()  # the batch adds a review with a new text and sets this one aside

    def __str__(self) -> str:
        return str(self.review)


class DatasetRelease(models.Model):
    """An immutable ZIP snapshot of a dataset."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="releases")
    name = models.CharField(max_length=60)
    file = models.FileField(upload_to="releases")
    sha256 = models.CharField(max_length=64)
    review_count = models.PositiveIntegerField()
    real_names = models.BooleanField()  # whether annotators appear by name instead of by pseudonym
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="dataset_release_name")]

    def __str__(self) -> str:
        return self.name

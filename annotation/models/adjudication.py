"""The flags and label issues that queue a review for adjudication, and the adjudicators' decisions."""

from django.conf import settings
from django.db import models

from annotation.models.datasets import Dataset, Label, Review


class ReviewFlag(models.Model):
    """A user's request to adjudicate a review. It stays open until a decision is made."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="flags")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    note = models.CharField(max_length=500, blank=True)
    is_open = models.BooleanField(default=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.note


class LabelIssue(models.Model):
    """A final label that a cross-validated model considers unlikely.

    The `find_label_issues` job of the `analysis` app writes these rows.
    """

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="label_issues")
    review = models.OneToOneField(Review, models.CASCADE, related_name="label_issue")
    rank = models.PositiveIntegerField()  # position in the queue of label issues
    probability = models.FloatField()  # the model's probability for `given_label`
    given_label = models.ForeignKey(Label, models.PROTECT, related_name="+")
    predicted_label = models.ForeignKey(Label, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return str(self.review)


class Decision(models.Model):
    """An adjudicator's label for a review. The latest decision is the final label, regardless of later votes."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="decisions")
    label = models.ForeignKey(Label, models.PROTECT, related_name="+")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    note = models.CharField(max_length=500, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.label)

"""Labelling campaigns with their members, items, assignments and labels."""

from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotation.models.datasets import Dataset, Label, LabelSource, Review, Scheme
from arsa_site.db.fields import OrderedJSONField
from arsa_site.web import builtin_names

MIN_PRIORITY = -(2**62)  # lower bound of `Item.priority`, and the initial `Member.cursor`


class Annotator(models.Model):
    """The author of labels: either a `user`, or a name from a file that was imported into `dataset`."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=200)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "name"], name="unique_imported_annotator"),
            models.CheckConstraint(condition=Q(user=None) ^ Q(dataset=None), name="annotator_user_xor_dataset"),
        ]

    def __str__(self) -> str:
        return self.name


class CampaignQuerySet(models.QuerySet["Campaign"]):
    def filter_ready(self) -> Self:
        """Return the prepared campaigns whose dataset is published and not deleted."""
        return self.exclude(state=Campaign.State.PREPARING).filter(dataset__is_ready=True, dataset__deletion=None)

    def filter_running(self) -> Self:
        """Return the open and paused campaigns. Imported campaigns are excluded, since they cannot be modified."""
        return self.filter_ready().exclude(state=Campaign.State.IMPORTED)


class Campaign(models.Model):
    """A round of labelling: a selection of a dataset's reviews, a label scheme and a group of annotators.

    `overlap_share` percent of the reviews require `overlap` labels each, and the rest require one.
    """

    class State(models.TextChoices):
        PREPARING = "preparing", _("Preparing")
        OPEN = "open", _("In progress")
        PAUSED = "paused", _("Paused")
        IMPORTED = "imported", _("Imported")

    class Order(models.TextChoices):
        RANDOM = "random", _("Random")
        INFORMATIVE = "informative", _("Most informative first")

    class Rule(models.TextChoices):
        MAJORITY = "majority", _("Majority vote")
        UNANIMOUS = "unanimous", _("Unanimous vote")
        NEVER = "never", _("Adjudication only")

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="campaigns")
    name = models.CharField(_("Name"), max_length=120)
    scheme = models.ForeignKey(Scheme, models.PROTECT, related_name="+")
    guidelines = models.TextField(_("Guidelines (Markdown)"), max_length=50_000, blank=True)
    overlap = models.PositiveSmallIntegerField(_("Annotators per review"), default=1)
    overlap_share = models.PositiveSmallIntegerField(_("Reviews with overlap (percent)"), default=100)
    order = models.CharField(_("Order"), max_length=12, choices=Order, default=Order.RANDOM)
    rule = models.CharField(_("Final label rule"), max_length=10, choices=Rule, default=Rule.MAJORITY)
    hints = models.BooleanField(_("Show a model’s prediction as a hint"), default=False)
    open_to_all = models.BooleanField(_("Allow any annotator to join"), default=False)
    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    file_hash = models.CharField(max_length=64, blank=True)  # SHA-256 of the file of an imported campaign
    review_count = models.PositiveIntegerField(default=0)  # excluding gold reviews
    gold_count = models.PositiveIntegerField(default=0)
    required_label_count = models.PositiveIntegerField(default=0)  # summed over its items
    version = models.PositiveIntegerField(default=0)  # incremented whenever one of its labels changes
    ranked_version = models.PositiveIntegerField(default=0)  # the `version` that the order and hints are based on
    report = OrderedJSONField(null=True)  # an `AgreementReport`, with the `version` that it is based on
    created = models.DateTimeField(auto_now_add=True)

    objects = CampaignQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(overlap__gte=1), name="campaign_overlap_min"),
            models.CheckConstraint(condition=Q(overlap_share__range=(1, 100)), name="campaign_overlap_share_range"),
        ]

    def __str__(self) -> str:
        return builtin_names.translate_name(self.name)

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.pk])


class Member(models.Model):
    """An annotator's membership of a campaign. A removed member becomes inactive and keeps their labels."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="members")
    annotator = models.ForeignKey(Annotator, models.PROTECT, related_name="+")
    is_active = models.BooleanField(default=True)
    label_count = models.PositiveIntegerField(default=0)
    # The priority of the last item leased. Starting the next search here skips the items that are already labelled.
    cursor = models.BigIntegerField(default=MIN_PRIORITY)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "annotator"], name="unique_campaign_member")]

    def __str__(self) -> str:
        return str(self.annotator)


class Item(models.Model):
    """A review in a campaign, with one slot for each label that it requires.

    A gold item has a known label, `gold`, and no slots. Every member can lease it, and it measures their accuracy.
    """

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items", db_index=False)
    review = models.ForeignKey(Review, models.CASCADE, related_name="items")
    random_rank = models.BigIntegerField()  # sort key of the random order
    priority = models.BigIntegerField()  # lowest is leased first; equals `random_rank` unless a model reranked it
    overlap_bucket = models.PositiveSmallIntegerField()  # 0 to 99; buckets below `overlap_share` get the overlap
    required_label_count = models.PositiveSmallIntegerField()
    free_slot_count = models.PositiveSmallIntegerField()  # slots that are neither labelled nor leased
    gold = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+", db_index=False)
    hint = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+", db_index=False)
    # The next four fields store the `VoteResult` of the item's votes.
    label = models.ForeignKey(Label, models.PROTECT, null=True, related_name="+", db_index=False)
    source = models.CharField(max_length=12, choices=LabelSource, db_default="", blank=True)
    disagreement = models.BooleanField(db_default=False)
    needs_adjudication = models.BooleanField(db_default=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["campaign", "priority"], condition=Q(free_slot_count__gt=0), name="items_with_free_slots"
            ),
            models.Index(fields=["campaign"], condition=Q(gold__isnull=False), name="gold_items"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["campaign", "review"], name="item_once"),
            models.CheckConstraint(
                condition=Q(free_slot_count__lte=F("required_label_count")), name="no_more_free_than_wanted"
            ),
        ]

    def __str__(self) -> str:
        return str(self.review)


class Assignment(models.Model):
    """The lease of an item to a member. It is unique per item and member, so no member gets a review twice."""

    class State(models.TextChoices):
        LEASED = "leased"
        LABELLED = "labelled"
        SKIPPED = "skipped"
        LAPSED = "lapsed"  # the lease expired or was revoked, and its slot was freed

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments")
    state = models.CharField(max_length=8, choices=State, default=State.LEASED)
    leased_at = models.DateTimeField()
    hinted = models.BooleanField(default=False)  # whether the member was shown a hint

    class Meta:
        indexes = [models.Index(fields=["member", "id"], condition=Q(state="leased"), name="open_leases")]
        constraints = [models.UniqueConstraint(fields=["item", "member"], name="assigned_once")]

    def __str__(self) -> str:
        return f"{self.member}: {self.item}"


class Annotation(models.Model):
    """A member's label for an item. Revising the label adds a row and clears `is_current` on the previous one."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="annotations")
    member = models.ForeignKey(Member, models.CASCADE, related_name="annotations")
    label = models.ForeignKey(Label, models.PROTECT, related_name="+", db_index=False)
    is_current = models.BooleanField(default=True)
    milliseconds = models.PositiveIntegerField(null=True)  # time spent on the review
    hinted = models.BooleanField(db_default=False)
    could_see_answers = models.BooleanField(db_default=False)  # the user has another role that can view labels
    created = models.DateTimeField(auto_now_add=True, null=True)  # null for an imported label

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["item", "member"], condition=Q(is_current=True), name="unique_current_annotation"
            )
        ]

    def __str__(self) -> str:
        return f"{self.member}: {self.label}"

    @property
    def is_blind(self) -> bool:
        """Whether the annotator had neither a hint nor access to other labels."""
        return not self.hinted and not self.could_see_answers

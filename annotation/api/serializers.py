"""The request and response serializers of the dataset and campaign endpoints."""

from rest_framework import serializers

from annotation.campaigns.leases import MAX_LABELLING_MILLISECONDS, SubmissionStatus
from annotation.datasets import schemes
from annotation.datasets.filters import STATE_FILTERS
from annotation.exports import review_rows
from annotation.forms.campaigns import CUSTOM_SCHEME, MAX_GOLD_COUNT, MAX_OVERLAP
from annotation.models import Annotation, Campaign, Dataset, DatasetRelease, ImportBatch, Label, Member, Review
from arsa_site.api.base import (
    FileInput,
    FormatQuery,
    JobOutput,
    MessageField,
    RelatedIdField,
    build_choice_field,
    build_id_field,
)
from lexicon.polarity import Polarity


class LabelOutput(serializers.ModelSerializer):
    """A label of a scheme."""

    class Meta:
        model = Label
        fields = ["id", "name", "polarity"]


class DatasetOutput(serializers.ModelSerializer):
    """A dataset. `size` is its number of reviews, and `columns` are the names of its extra columns."""

    columns = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Dataset
        fields = ["id", "name", "source", "terms", "size", "columns", "labelled_by_model", "created"]
        extra_kwargs = {"size": {"source": "review_count"}}


class ReviewFileInput(FileInput):
    """A file of reviews to import. Each column is a name or a one-based number, and is detected by default."""

    source = serializers.CharField(max_length=300, default="", allow_blank=True)
    terms = serializers.CharField(max_length=300, default="", allow_blank=True)
    text_column = serializers.CharField(default="", allow_blank=True)
    id_column = serializers.CharField(default="", allow_blank=True)
    label_column = serializers.CharField(default="", allow_blank=True)
    labels = serializers.JSONField(
        default=dict, help_text='Maps label values to polarities or to no label, such as {"A": "positive", "?": ""}'
    )
    into = RelatedIdField(
        queryset=Dataset.objects.filter_ready(),
        required=False,
        help_text="The dataset to import into. By default, a new dataset is created",
    )
    update = serializers.BooleanField(default=False, help_text="Update the reviews of `into`, matching rows by ID")
    skip_bad_rows = serializers.BooleanField(default=False)
    no_annotators = serializers.BooleanField(default=False, help_text="Import annotators' columns as ordinary columns")

    def validate_labels(self, value: object) -> dict[str, str]:
        """Raise ValidationError unless the JSON `value` maps strings to polarities or to an empty string."""
        return serializers.DictField(child=build_choice_field(["", *Polarity])).run_validation(value)


class LabelFileInput(FileInput):
    """A file of annotators' labels to import as a campaign."""

    dataset = RelatedIdField(
        queryset=Dataset.objects.filter_ready(),
        default=None,
        help_text="The dataset that the labels belong to. By default, one is created from the file's texts",
    )
    rule = build_choice_field(Campaign.Rule, Campaign.Rule.MAJORITY.value)


class BatchOutput(serializers.ModelSerializer):
    """The import of one file, with its row counts."""

    notes = serializers.ListField(child=MessageField())

    class Meta:
        model = ImportBatch
        fields = ["id", "name", "added", "updated", "unchanged", "skipped", "notes", "campaign", "created"]
        extra_kwargs = {
            "added": {"source": "added_count"},
            "updated": {"source": "updated_count"},
            "unchanged": {"source": "unchanged_count"},
            "skipped": {"source": "skipped_count"},
        }


class DatasetReleaseSerializer(serializers.ModelSerializer):
    """A release of a dataset. `size` is its number of reviews."""

    real_names = serializers.BooleanField(default=False)
    columns = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        write_only=True,
        help_text="The names of the dataset's extra columns to include. By default, none is included",
    )

    class Meta:
        model = DatasetRelease
        fields = ["id", "name", "real_names", "columns", "size", "sha256", "created"]
        read_only_fields = ["size", "sha256"]
        extra_kwargs = {"size": {"source": "review_count"}}


class ReviewQuery(serializers.Serializer):
    """Filters on a dataset's reviews. A review must match all of them."""

    q = serializers.CharField(required=False, max_length=500, help_text="Words to search for, in any spelling")
    label = serializers.CharField(required=False, help_text="The name of the final label, or `none`")
    state = build_choice_field(STATE_FILTERS)
    column = serializers.CharField(
        required=False, help_text="The dataset's column that must equal `value`. By default, any column"
    )
    value = serializers.CharField(required=False, max_length=500)


class ReviewExportQuery(ReviewQuery, FormatQuery):
    """The filters and options of an export."""

    labels = build_choice_field(review_rows.LABEL_MODES, review_rows.ALL_LABELS)
    split = build_choice_field(review_rows.SPLITS)
    real_names = serializers.BooleanField(default=False)


class ReviewOutput(serializers.ModelSerializer):
    """A review. `label` is its final label, and `columns` are the values of its extra columns."""

    label = serializers.StringRelatedField(allow_null=True)
    imported_label = serializers.StringRelatedField(allow_null=True)
    columns = serializers.SerializerMethodField()

    class Meta:
        model = Review
        fields = [
            "id",
            "external_id",
            "text",
            "label",
            "label_source",
            "imported_label",
            "held_out",
            "columns",
            "disagreement",
            "in_dispute",
            "set_aside",
        ]

    def get_columns(self, review: Review) -> dict[str, str]:
        return dict(zip(review.dataset.columns, review.extra, strict=False))


class NoteInput(serializers.Serializer):
    """The base class of requests with an optional note."""

    note = serializers.CharField(max_length=500, default="", allow_blank=True)


class DecisionInput(NoteInput):
    """An adjudicator's decision on a review."""

    label = serializers.CharField(help_text="The name of the label")


class SetAsideInput(serializers.Serializer):
    """Whether to set a review aside (true) or restore it (false)."""

    aside = serializers.BooleanField(default=True)


class CampaignOutput(serializers.ModelSerializer):
    """A campaign. `size` is its number of reviews, excluding gold reviews."""

    labels = LabelOutput(source="scheme.labels", many=True)

    class Meta:
        model = Campaign
        fields = [
            "id",
            "name",
            "dataset",
            "state",
            "labels",
            "guidelines",
            "overlap",
            "overlap_share",
            "rule",
            "size",
            "order",
            "open_to_all",
            "hints",
        ]
        extra_kwargs = {"size": {"source": "review_count"}}


class OverlapInput(serializers.Serializer):
    """`overlap_share` percent of the reviews require `overlap` annotators each. The rest require one."""

    overlap = serializers.IntegerField(min_value=1, max_value=MAX_OVERLAP, default=1)
    overlap_share = serializers.IntegerField(min_value=1, max_value=100, default=100)


class CampaignInput(OverlapInput):
    """A new campaign. `labels` selects its scheme, `people` are user IDs, and `gold` is the number of gold reviews."""

    dataset = RelatedIdField(queryset=Dataset.objects.filter_ready())
    name = serializers.CharField(max_length=120)
    filters = ReviewQuery(default=dict)
    labels = build_choice_field([*schemes.BUILTIN_SCHEMES, CUSTOM_SCHEME], "neutral")
    custom = serializers.CharField(
        required=False, help_text="The labels of a custom scheme, one per line and in order: key, name, polarity"
    )
    people = serializers.ListField(child=build_id_field(), default=list, max_length=500)
    guidelines = serializers.CharField(default="", allow_blank=True)
    order = build_choice_field(Campaign.Order, Campaign.Order.RANDOM.value)
    rule = build_choice_field(Campaign.Rule, Campaign.Rule.MAJORITY.value)
    gold = serializers.IntegerField(min_value=0, max_value=MAX_GOLD_COUNT, default=0)
    is_ordered = serializers.BooleanField(default=False)
    open_to_all = serializers.BooleanField(default=False)
    hints = serializers.BooleanField(default=False)


class SettingsInput(serializers.Serializer):
    """The settings that can change while a campaign runs."""

    name = serializers.CharField(max_length=120)
    guidelines = serializers.CharField(allow_blank=True)
    people = serializers.ListField(
        child=build_id_field(), max_length=500, help_text="The user IDs of all its annotators. Any other is removed"
    )
    order = build_choice_field(Campaign.Order)
    open_to_all = serializers.BooleanField()
    hints = serializers.BooleanField()


class MemberOutput(serializers.ModelSerializer):
    """A campaign's annotator. `person` is the user ID, or null if imported, and `done` is the number of labels."""

    name = serializers.CharField(source="annotator")
    person = serializers.IntegerField(source="annotator.user_id", allow_null=True)

    class Meta:
        model = Member
        fields = ["name", "person", "is_active", "done"]
        extra_kwargs = {"done": {"source": "label_count"}}


class PauseInput(serializers.Serializer):
    """Whether to pause a campaign (true) or resume it (false)."""

    paused = serializers.BooleanField(default=True)


class NextTaskOutput(serializers.Serializer):
    """The review to label. If none is available, `waiting` gives the reason instead."""

    assignment = serializers.IntegerField(required=False)
    hint = serializers.IntegerField(allow_null=True, required=False)
    text = serializers.CharField(required=False)
    waiting = serializers.CharField(required=False)


class AssignmentInput(NoteInput):
    """One of your assignments. `note` is used only when flagging its review."""

    assignment = build_id_field()


class AnnotationInput(serializers.Serializer):
    """A label for one of your assignments. `milliseconds` is the time spent on the review."""

    assignment = build_id_field()
    label = serializers.CharField(help_text="The name of the label")
    milliseconds = serializers.IntegerField(
        min_value=0, max_value=MAX_LABELLING_MILLISECONDS, default=None, allow_null=True
    )
    revise = serializers.BooleanField(default=False, help_text="Replace your previous label")


class SubmissionOutput(serializers.Serializer):
    """The outcome: `saved`, `already` (your previous label is unchanged) or `surplus` (stored but not counted)."""

    saved = build_choice_field(SubmissionStatus)


class AnnotationOutput(serializers.ModelSerializer):
    """An annotator's label. For an unseen held-out review, `text` is null for everyone except that annotator."""

    review = serializers.IntegerField(source="item.review_id")
    annotator = serializers.CharField(source="member")
    label = serializers.StringRelatedField()
    is_blind = serializers.BooleanField()
    text = serializers.SerializerMethodField()

    class Meta:
        model = Annotation
        fields = ["id", "review", "text", "annotator", "label", "milliseconds", "is_blind", "created"]

    def get_text(self, annotation: Annotation) -> str | None:
        review = annotation.item.review
        is_author = annotation.member.annotator.user_id == self.context["user"].pk
        return review.text if is_author or not review.is_unseen_held_out else None


class AgreementOutput(serializers.Serializer):
    """The latest agreement report. If labels have changed since it was computed, `job` is computing a new one."""

    report = serializers.DictField(allow_null=True)
    is_current = serializers.BooleanField()
    job = JobOutput(allow_null=True)


class CorpusOutput(serializers.Serializer):
    """A public corpus."""

    name = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField()
    terms = serializers.CharField()
    citation = serializers.CharField()
    url = serializers.CharField()


class CorpusInput(serializers.Serializer):
    """The acceptance of a corpus's terms of use."""

    accept_terms = serializers.BooleanField()

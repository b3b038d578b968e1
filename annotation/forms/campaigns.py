"""The forms that create, configure and import campaigns, and the annotator's word proposal."""

from typing import Any, override

from django import forms
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import format_lazy
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from annotation.campaigns import leases
from annotation.campaigns.lifecycle import list_gold_candidates, set_members, start_campaign
from annotation.datasets import schemes
from annotation.datasets.filters import ReviewFilters
from annotation.models import Campaign, Dataset, Scheme
from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.jobs.models import Job
from arsa_site.web.template_filters import render_message
from lexicon.forms.entries import TermField, build_score_field

CUSTOM_SCHEME = "custom"
MAX_OVERLAP = 50
MAX_GOLD_COUNT = 1_000


def list_eligible_users() -> QuerySet[User]:
    """Return the users who can be members of a campaign, ordered by username."""
    return User.objects.filter(is_annotator=True, is_active=True).order_by("username")


class OverlapForm(forms.Form):
    """The number of annotators per review, and the percentage of the reviews that it applies to."""

    overlap = forms.IntegerField(label=_("Annotators per review"), min_value=1, max_value=MAX_OVERLAP, initial=1)
    overlap_share = forms.IntegerField(
        label=_("Reviews with overlap (percent)"), min_value=1, max_value=100, initial=100
    )


class CampaignSettingsForm(forms.ModelForm):
    """The settings that can change while a campaign runs."""

    people = forms.ModelMultipleChoiceField(
        list_eligible_users(), label=_("Annotators"), widget=forms.CheckboxSelectMultiple, required=False
    )

    class Meta:
        model = Campaign
        fields = ["name", "people", "open_to_all", "guidelines", "order", "hints"]
        widgets = {"guidelines": forms.Textarea({"rows": 5, "dir": "auto", "class": "prose"})}

    @transaction.atomic
    def apply(self) -> None:
        """Save the validated settings and members, and enqueue a reranking if the campaign uses a model."""
        # This locks the dataset, which must happen before the campaign's row is locked, to prevent a deadlock.
        set_members(self.instance, self.cleaned_data["people"])
        self.instance.save(update_fields=[name for name in self.fields if name != "people"])
        leases.enqueue_reranking(self.instance)


class CampaignForm(CampaignSettingsForm):
    """A new campaign. `instance` must have its dataset, and `review_count` is the number of selected reviews."""

    labels = forms.ChoiceField(label=_("Label scheme"), initial="neutral")
    custom = forms.CharField(
        label=_("Labels, one per line and in order: key, name, polarity"),
        required=False,
        max_length=5_000,
        widget=forms.Textarea(
            {
                "rows": 3,
                "dir": "auto",
                "placeholder": _("1, complaint, negative\n2, question, neutral\n3, praise, positive"),
            }
        ),
    )
    is_ordered = forms.BooleanField(label=_("The labels form an ordered scale"), required=False)
    overlap = OverlapForm.base_fields["overlap"]
    overlap_share = OverlapForm.base_fields["overlap_share"]
    gold = forms.IntegerField(
        label=_("Hidden gold reviews"),
        help_text=_("Sampled from reviews that already have a label."),
        min_value=0,
        max_value=MAX_GOLD_COUNT,
        initial=0,
    )

    class Meta(CampaignSettingsForm.Meta):
        fields = [*CampaignSettingsForm.Meta.fields, "overlap", "overlap_share", "rule"]

    def __init__(self, *args: Any, review_count: int, **options: Any) -> None:
        super().__init__(*args, **options)
        self.review_count = review_count
        builtin_choices = [
            (code, format_lazy("{}: {}", _(scheme.title), " · ".join(map(gettext, scheme.label_names))))
            for code, scheme in schemes.BUILTIN_SCHEMES.items()
        ]
        self.fields["labels"].choices = [*builtin_choices, (CUSTOM_SCHEME, _("Custom"))]  # type: ignore[attr-defined]

    @override
    def clean(self) -> None:
        """Validate the number of annotators and of gold reviews, and parse a custom scheme into label specs."""
        super().clean()
        data = self.cleaned_data
        if not data.get("open_to_all") and len(data.get("people", ())) < data.get("overlap", 1):
            self.add_error(
                "people",
                _("Select at least as many annotators as each review requires, or allow any annotator to join."),
            )
        if data.get("labels") == CUSTOM_SCHEME:
            try:
                data["custom"] = schemes.parse_label_specs(data.get("custom", ""))
            except InputError as error:
                self.add_error("custom", render_message(error.message))
        if not self.errors:
            self._validate_gold_count()

    def _validate_gold_count(self) -> None:
        """Add an error unless there are enough gold candidates, and at least one other review remains to label."""
        gold_count = self.cleaned_data["gold"]
        candidate_count = list_gold_candidates(self.instance.dataset, self._list_label_names())[:gold_count].count()
        max_gold_count = min(candidate_count, self.review_count - 1)
        if gold_count > max_gold_count:
            limit = max(max_gold_count, 0)
            template = ngettext(
                "At most %(size)s review can be used as gold.", "At most %(size)s reviews can be used as gold.", limit
            )
            self.add_error("gold", template % {"size": limit})

    def _list_label_names(self) -> list[str]:
        """Return the label names of the selected scheme, built-in or custom."""
        if self.cleaned_data["labels"] == CUSTOM_SCHEME:
            return [label.name for label in self.cleaned_data["custom"]]
        return schemes.BUILTIN_SCHEMES[self.cleaned_data["labels"]].label_names

    @transaction.atomic
    def start(self, filters: ReviewFilters, owner: User) -> Job:
        """Save the validated campaign on the reviews that match `filters`, and return the job that prepares it."""
        self.instance.scheme = self._get_or_create_scheme()
        return start_campaign(
            campaign=self.instance,
            users=self.cleaned_data["people"],
            filters=filters,
            gold_count=self.cleaned_data["gold"],
            owner=owner,
        )

    def _get_or_create_scheme(self) -> Scheme:
        data = self.cleaned_data
        if data["labels"] != CUSTOM_SCHEME:
            return schemes.get_builtin_scheme(data["labels"])
        name = schemes.build_scheme_name(self._list_label_names())
        return schemes.create_scheme(data["custom"], name=name, is_ordered=data["is_ordered"])


class LabelImportForm(forms.Form):
    """The name, dataset and final label rule of a campaign that is imported from a file."""

    name = forms.CharField(label=_("Name"), max_length=120)
    dataset = forms.ModelChoiceField(
        Dataset.objects.filter_ready().order_by("-pk"),
        label=_("Dataset"),
        required=False,
        empty_label=_("New dataset from the file’s texts"),
    )
    rule = forms.ChoiceField(label=_("Final label rule"), choices=Campaign.Rule.choices)


class WordProposalForm(forms.Form):
    """A word and score that an annotator proposes for the lexicon."""

    word = TermField()
    score = build_score_field()
    note = forms.CharField(max_length=500, required=False)

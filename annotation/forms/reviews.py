"""The forms that filter, export and release a dataset's reviews."""

from collections.abc import Mapping
from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.datasets.filters import NO_LABEL_ID, STATE_FILTERS, ReviewFilters
from annotation.datasets.label_counts import get_label_counts
from annotation.datasets.splits import HELD_OUT, WORKING
from annotation.exports import review_rows
from annotation.models import Dataset
from arsa_site.web.builtin_names import translate_name


class ReviewFilterForm(forms.Form):
    """The filters of `filter_reviews`, with the labels and columns of `dataset` as choices."""

    q = forms.CharField(label=_("Search"), required=False, max_length=500)
    label = forms.TypedChoiceField(label=_("Label"), coerce=int, empty_value=None, required=False)
    state = forms.ChoiceField(
        label=_("Status"),
        choices=[("", _("Any status")), *((code, _(state.title)) for code, state in STATE_FILTERS.items())],
        required=False,
    )
    column = forms.TypedChoiceField(label=_("Column"), coerce=int, empty_value=None, required=False)
    value = forms.CharField(label=_("Value"), required=False, max_length=500)

    def __init__(self, data: Mapping[str, Any], dataset: Dataset) -> None:
        super().__init__(data)
        label_names = {count.label.pk: count.label.display_name for count in get_label_counts(dataset) if count.label}
        label_choices = [("", _("Any label")), *sorted(label_names.items()), (NO_LABEL_ID, _("No label"))]
        column_choices = [("", _("Any column")), *enumerate(map(translate_name, dataset.columns))]
        self.fields["label"].choices = label_choices  # type: ignore[attr-defined]
        self.fields["column"].choices = column_choices  # type: ignore[attr-defined]

    @property
    def filters(self) -> ReviewFilters:
        """The submitted filters, without the blank and invalid ones."""
        self.is_valid()  # populates `cleaned_data` with the valid fields
        return cast(
            ReviewFilters, {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        )


class ExportForm(forms.Form):
    """The label columns, split, file format and annotator names of an export."""

    labels = forms.ChoiceField(
        label=_("Labels"),
        choices=[
            (review_rows.FINAL_LABELS, _("Final labels")),
            (review_rows.ANNOTATOR_LABELS, _("Every annotator’s label")),
            (review_rows.ALL_LABELS, _("Both")),
        ],
    )
    split = forms.ChoiceField(
        label=_("Reviews"),
        choices=[("", _("Working and held out")), (WORKING, _("Working")), (HELD_OUT, _("Held out"))],
        required=False,
    )
    format = forms.ChoiceField(
        label=_("Format"), choices=[("xlsx", "XLSX"), ("csv", "CSV"), ("jsonl", "JSON Lines"), ("parquet", "Parquet")]
    )
    real_names = forms.BooleanField(label=_("Use annotators’ real names instead of pseudonyms"), required=False)


class ReleaseForm(forms.Form):
    """The name of a new dataset release, whether it identifies the annotators, and its extra columns."""

    name = forms.CharField(
        label=_("Name"), max_length=60, widget=forms.TextInput({"placeholder": _("For example, 1.0")})
    )
    real_names = ExportForm.base_fields["real_names"]
    columns = forms.MultipleChoiceField(
        label=_("Extra columns to include"),
        help_text=_("These columns are released as imported, including any names or email addresses in them."),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    def __init__(self, data: Mapping[str, Any] | None, dataset: Dataset) -> None:
        super().__init__(data)
        if dataset.columns:
            column_choices = [(name, translate_name(name)) for name in dataset.columns]
            self.fields["columns"].choices = column_choices  # type: ignore[attr-defined]
        else:
            del self.fields["columns"]

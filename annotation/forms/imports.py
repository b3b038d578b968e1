"""The forms of the review import preview and of the public corpora page."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.imports.corpora import CORPORA
from annotation.imports.review_reader import ReviewColumns
from annotation.models import Dataset
from arsa_site.tables.reader import Table
from arsa_site.uploads.forms import build_column_field
from arsa_site.web.shortcuts import build_choices
from lexicon.entries import compute_fingerprint
from lexicon.polarity import Polarity

NO_LABEL_CHOICE = "none"


class DatasetForm(forms.ModelForm):
    """The metadata of a new dataset."""

    class Meta:
        model = Dataset
        fields = ["name", "source", "terms"]


class ColumnsForm(forms.Form):
    """The columns of `table` that contain the text, the label and the ID."""

    def __init__(self, data: Mapping[str, Any] | None, table: Table, *, needs_text: bool = True) -> None:
        super().__init__(data)
        self.fields["text"] = build_column_field(_("Text"), table, required=needs_text)
        self.fields["label"] = build_column_field(_("Label"), table)
        self.fields["id"] = build_column_field(_("ID"), table)

    @property
    def columns(self) -> ReviewColumns | None:
        """The submitted columns or, in an unbound form, the initial ones. None if they are invalid or absent."""
        if self.is_bound:
            return ReviewColumns(**self.cleaned_data) if self.is_valid() else None
        return ReviewColumns(**self.initial) if self.initial else None


class LabelMappingForm(forms.Form):
    """A polarity for each non-blank label value in `value_counts`.

    The form is always bound. A value that `data` omits defaults to its entry in `inferred_mapping`.
    """

    def __init__(self, data: Mapping[str, Any], value_counts: Counter[str], inferred_mapping: dict[str, str]) -> None:
        # A label value can be any text, so the field name contains its fingerprint instead.
        self.values_by_field = {f"label-{compute_fingerprint(value)}": value for value in sorted(value_counts) if value}
        inferred_data = {
            name: inferred_mapping[value] or NO_LABEL_CHOICE
            for name, value in self.values_by_field.items()
            if value in inferred_mapping
        }
        submitted_data = {name: data[name] for name in self.values_by_field if name in data}
        super().__init__(inferred_data | submitted_data)
        for name, value in self.values_by_field.items():
            self.fields[name] = forms.ChoiceField(
                label=value,
                help_text=f"{value_counts[value]:,}",
                choices=[*build_choices(Polarity, _("Choose")), (NO_LABEL_CHOICE, _("No label"))],
                error_messages={"required": _("Choose the polarity that this label maps to.")},
            )

    @property
    def mapping(self) -> dict[str, str]:
        """The validated polarity of each label value, with an empty string for no label."""
        return {
            self.values_by_field[name]: "" if choice == NO_LABEL_CHOICE else choice
            for name, choice in self.cleaned_data.items()
        }


class CorpusForm(forms.Form):
    """The corpus to download, and the acceptance of its terms of use."""

    code = forms.ChoiceField(choices=[(code, code) for code in CORPORA])
    accept = forms.BooleanField(error_messages={"required": _("Accept the terms first.")})

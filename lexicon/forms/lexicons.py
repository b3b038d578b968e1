"""Forms for a new lexicon, the columns of an imported file, and a release."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from arsa_site.tables.reader import Table
from arsa_site.uploads.forms import build_column_field
from lexicon.formats import builtin
from lexicon.formats.columns import Columns, Field
from lexicon.models import Lexicon, Release


class LexiconForm(forms.ModelForm):
    """Describe a new lexicon. Its parent defaults to the base lexicon."""

    parent = forms.ModelChoiceField(
        Lexicon.objects.filter_ready().order_by("pk"), label=_("Based on"), empty_label=None
    )

    class Meta:
        model = Lexicon
        fields = ["name", "parent", "source", "terms"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["parent"].initial = Lexicon.objects.get(builtin=builtin.BASE).pk


class ColumnsForm(forms.Form):
    """Choose the column of `table` that contains each field of a lexicon file."""

    def __init__(self, data: Any, table: Table, **options: Any) -> None:
        super().__init__(data, **options)
        for field in Field:
            self.fields[field.value] = build_column_field(_(field.label), table)

    @property
    def columns(self) -> Columns:
        """The selected column index of each field that has one. An unbound or invalid form uses its initial values."""
        index_by_field = self.cleaned_data if self.is_valid() else self.initial
        return {str(field): index for field, index in index_by_field.items() if index is not None}


class ReleaseForm(forms.ModelForm):
    """Name a new release."""

    class Meta:
        model = Release
        fields = ["name"]

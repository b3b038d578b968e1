"""The error explorer's forms: its filters, and a note on a prediction."""

from collections.abc import Iterable
from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from analysis.engine.explanation.error_attribution import ErrorCause
from analysis.engine.scoring.terms import Effect
from analysis.models import Note, Run
from analysis.runs.explorer import CONFIDENCE_BINS, LENGTH_BINS, PredictionFilters
from analysis.templatetags.breakdowns import format_class_name
from arsa_site.web.shortcuts import build_choices

DECIDED_BY_CHOICES = {"lexicon": _("Lexicon"), "kmeans": _("k-means")}
DISAGREEMENT_CHOICES = {"yes": _("Annotators disagree"), "no": _("No disagreement")}


def _build_filter_field(label: Any, choices: Iterable[tuple[Any, Any]]) -> forms.ChoiceField:
    """Return an optional field with `choices`, preceded by an empty choice that disables the filter."""
    return forms.ChoiceField(label=label, choices=[("", _("Any")), *choices], required=False)


class FilterForm(forms.Form):
    """The filters for a run's predictions. The form validates on construction, and `filters` omits invalid values.

    `value` applies to the imported column `column`. `change` applies to the comparison with the run `against`.
    """

    wrong = forms.BooleanField(label=_("Errors only"), required=False)
    noted = forms.BooleanField(label=_("With a note"), required=False)
    surest = forms.BooleanField(label=_("Most confident first"), required=False)
    term = forms.CharField(
        label=_("Word or entry"), required=False, max_length=200, widget=forms.TextInput({"dir": "auto"})
    )
    misled_by = forms.CharField(required=False, widget=forms.HiddenInput)
    value = forms.CharField(label=_("Value"), required=False, widget=forms.TextInput({"dir": "auto"}))
    change = forms.ChoiceField(choices=[("fixed", ""), ("broken", "")], required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, run: Run) -> None:
        super().__init__(data)
        class_choices = [(row["name"], format_class_name(row["name"])) for row in run.metrics["all"]["classes"]]
        rule_choices = [(effect.value, str(_(effect.label)) % {"cause": "…"}) for effect in Effect]
        dataset_runs = run.dataset.runs.filter_finished().defer("report")
        self.fields |= {
            "truth": _build_filter_field(_("Labelled"), class_choices),
            "predicted": _build_filter_field(_("Predicted"), class_choices),
            "cause": _build_filter_field(_("Likely cause"), build_choices(ErrorCause)),
            "confidence": _build_filter_field(_("Confidence"), [(name, name) for name in CONFIDENCE_BINS]),
            "decided_by": _build_filter_field(_("Decided by"), DECIDED_BY_CHOICES.items()),
            "rule": _build_filter_field(_("Rule"), rule_choices),
            "length": _build_filter_field(_("Word count"), [(name, name) for name in LENGTH_BINS]),
            "disagreement": _build_filter_field(_("Annotators"), DISAGREEMENT_CHOICES.items()),
            "column": _build_filter_field(_("Column"), [(name, name) for name in run.dataset.columns]),
            "against": forms.ModelChoiceField(dataset_runs, required=False, widget=forms.HiddenInput),
        }
        if not run.is_trained:
            del self.fields["confidence"], self.fields["surest"]
        if run.method != "hybrid":
            del self.fields["decided_by"]
        self.is_valid()

    @property
    def filters(self) -> PredictionFilters:
        """The valid, non-empty values, by field name."""
        return cast(PredictionFilters, {name: value for name, value in self.cleaned_data.items() if value})


class NoteForm(forms.ModelForm):
    """The text of a note on a prediction."""

    class Meta:
        model = Note
        fields = ["text"]

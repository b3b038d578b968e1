"""The form that creates a saved preset."""

from dataclasses import replace
from typing import Any, override

from django import forms
from django.utils.translation import gettext_lazy as _

from analysis.engine.presets import PRESETS, Preset, Rule, Stemmer
from analysis.models import SavedPreset
from arsa_site.web.shortcuts import build_choices


class PresetForm(forms.ModelForm):
    """A new preset, which copies `base_preset` and replaces its stemmer and rules."""

    stemmer = forms.ChoiceField(label=_("Matching"), choices=build_choices(Stemmer))
    rules = forms.MultipleChoiceField(
        label=_("Rules"), choices=build_choices(Rule), widget=forms.CheckboxSelectMultiple, required=False
    )

    class Meta:
        model = SavedPreset
        fields = ["name"]

    def __init__(self, data: Any, base_preset: Preset, **options: Any) -> None:
        super().__init__(data, initial={"stemmer": base_preset.stemmer, "rules": list(base_preset.rules)}, **options)
        self.base_preset = base_preset

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if name in PRESETS:
            raise forms.ValidationError(_("A built-in preset with this name already exists."))
        return name

    @override
    def save(self, commit: bool = True) -> SavedPreset:
        values = self.cleaned_data
        preset = replace(self.base_preset, stemmer=values["stemmer"], rules=frozenset(values["rules"]))
        self.instance.values = preset.as_json()
        return super().save(commit)

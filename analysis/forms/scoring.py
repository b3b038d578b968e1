"""The forms that select a lexicon and a preset, and take a text to score."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from analysis.context import load_presets
from analysis.engine.presets import Preset
from analysis.templatetags.breakdowns import format_preset_name
from lexicon.models import Lexicon

MAX_TEXT_LENGTH = 100_000


class ScoringForm(forms.Form):
    """A lexicon and a preset. The preset's name is cleaned to a Preset."""

    lexicon = forms.ModelChoiceField(
        Lexicon.objects.filter_ready().order_by("builtin", "pk"), label=_("Lexicon"), empty_label=None
    )
    preset = forms.ChoiceField(label=_("Preset"))

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.presets = load_presets()
        preset_choices = [(name, format_preset_name(name)) for name in self.presets]
        self.fields["preset"].choices = preset_choices  # type: ignore[attr-defined]

    def clean_preset(self) -> Preset:
        return self.presets[self.cleaned_data["preset"]]


def build_text_field() -> forms.CharField:
    """Return an optional right-to-left text area whose value keeps its whitespace."""
    return forms.CharField(
        label=_("Text"),
        required=False,
        strip=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 2, "dir": "rtl", "lang": "ar", "autofocus": True, "class": "review"}),
    )


class SentenceForm(ScoringForm):
    """A text, with the lexicon and preset to score it with."""

    text = build_text_field()

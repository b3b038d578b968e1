"""Forms that filter the entry table and edit its entries in bulk."""

from dataclasses import replace
from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from arsa_site.accounts.models import User
from arsa_site.web.shortcuts import build_choices
from lexicon import edits
from lexicon.checks.findings import CHECKS
from lexicon.edits import Rewrite
from lexicon.entries import CHOICES, FIELDS, MAX_TERM_LENGTH, Entry
from lexicon.forms.entries import SCORE_CHOICES
from lexicon.services.workbench import FILTER_ANY, FILTER_NONE, EntryFilters


class EntryFilterForm(forms.Form):
    """Parse the query parameters of the entry table into arguments for `Workbench.search_entries`."""

    q = forms.CharField(label=_("Search"), required=False, max_length=MAX_TERM_LENGTH)
    score = forms.ChoiceField(
        label=_("Score"),
        choices=[("", ""), ("positive", _("positive")), ("negative", _("negative")), *SCORE_CHOICES],
    )
    flag = forms.ChoiceField(
        label=_("Flag"),
        choices=[("", ""), (FILTER_ANY, _("Any flag")), *((check.id, _(check.title)) for check in CHECKS.values())],
    )
    editor = forms.ModelChoiceField(User.objects.order_by("username"), label=_("Edited by"), empty_label="")
    use = forms.ChoiceField(
        label=_("Usage"), choices=[("", ""), (FILTER_ANY, _("In the dataset")), (FILTER_NONE, _("Not in the dataset"))]
    )
    only = forms.ChoiceField(
        label=_("Show only"),
        choices=[("", ""), ("own", _("Own entries")), ("unconfirmed", _("With unconfirmed synonyms"))],
    )
    order = forms.ChoiceField(
        label=_("Order"),
        choices=[
            ("", _("Alphabetical")),
            ("use", _("Most frequent")),
            ("score", _("Lowest score")),
            ("-score", _("Highest score")),
        ],
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, enum in CHOICES.items():
            choices = [*build_choices(enum, "")]
            if name not in ("kind", "origin"):  # these two are never blank
                choices.append((FILTER_NONE, _("Not specified")))
            self.fields[name] = forms.ChoiceField(label=_(FIELDS[name]), choices=choices)
        for field in self.fields.values():
            field.required = False
        self.order_fields(["q", "score", "pos", "dialect", "kind", "emotion", "origin", "flag", "editor"])

    @property
    def filters(self) -> EntryFilters:
        """The cleaned value of each filter. An invalid filter is omitted, so the others still apply."""
        self.is_valid()
        return cast(EntryFilters, self.cleaned_data)


class BulkForm(forms.Form):
    """Choose one change to apply to many entries.

    `change` is "field:value", such as "score:-2" or "pos:noun", or an operation without a value, such as "delete:".
    """

    change = forms.ChoiceField(
        choices=[
            ("", _("Choose an action")),
            (
                _("Score"),
                [("flip:", _("Reverse sign")), *((f"score:{score}", label) for score, label in SCORE_CHOICES)],
            ),
            (
                _("Synonyms"),
                [("confirm:", _("Confirm all")), ("reject:", _("Reject unconfirmed synonyms"))],
            ),
            *(
                (_(FIELDS[name]), [(f"{name}:{value}", label) for value, label in build_choices(CHOICES[name])])
                for name in ("pos", "dialect", "emotion")
            ),
            ("delete:", _("Delete")),
        ]
    )

    @property
    def rewrite(self) -> Rewrite:
        """The function that applies `change` to one entry. The form must be valid."""
        name, value = self.cleaned_data["change"].split(":")

        def set_score(entry: Entry, score: int) -> Entry:
            return edits.replace_score(entry, score) if entry.is_scored else entry

        rewrite_by_name: dict[str, Rewrite] = {
            "flip": lambda entry: set_score(entry, -entry.score) if entry.score else entry,
            "score": lambda entry: set_score(entry, int(value)),
            "confirm": lambda entry: edits.confirm_forms(entry, edits.get_unconfirmed_texts(entry)),
            "reject": lambda entry: edits.remove_forms(entry, edits.get_unconfirmed_texts(entry)),
            "delete": lambda entry: None,
        }
        return rewrite_by_name.get(name, lambda entry: replace(entry, **{name: value}))

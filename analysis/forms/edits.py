"""The forms that edit a lexicon from a dataset's pages: the term editor's form, and a suggestion's form."""

from contextlib import suppress
from typing import Any, Self, override

from django import forms
from django.core import signing
from django.utils.translation import gettext_lazy as _

from analysis.context import ScoringContext
from analysis.engine.curation.ranking import Suggestion
from lexicon.edits import Edit, replace_score
from lexicon.entries import Entry
from lexicon.forms.entries import QuickEditForm, build_score_field
from lexicon.models import Lexicon

NEW_DOMAIN_LEXICON = "domain"  # the value of `target` that requests a new domain lexicon
_SIGNING_SALT = "suggestion"


class TargetField(forms.ChoiceField):
    """The lexicon to save an edit of `entry` to. It cleans to a Lexicon, or to None for a new domain lexicon."""

    def __init__(self, scoring_context: ScoringContext, entry: Entry | None, can_create: bool = True) -> None:
        self.lexicon_by_value = {
            str(lexicon.pk) if lexicon else NEW_DOMAIN_LEXICON: lexicon
            for lexicon in scoring_context.list_target_lexicons(entry, can_create)
        }
        choices = [(value, lexicon or _("New domain lexicon")) for value, lexicon in self.lexicon_by_value.items()]
        super().__init__(label=_("Save to"), choices=choices)

    @override
    def clean(self, value: Any) -> Lexicon | None:
        return self.lexicon_by_value[super().clean(value)]


class TermForm(QuickEditForm):
    """An edit of `entry`, or a new entry if that is None, with the lexicon to save it to."""

    def __init__(
        self, data: Any, entry: Entry | None, scoring_context: ScoringContext, can_create_lexicon: bool, **options: Any
    ) -> None:
        super().__init__(data, entry, **options)
        self.scoring_context = scoring_context
        self.can_create_lexicon = can_create_lexicon
        self.fields["target"] = TargetField(scoring_context, entry, can_create_lexicon)

    @override
    def build_similar_form(self, data: Any, entry: Entry) -> Self:
        return type(self)(data, entry, self.scoring_context, self.can_create_lexicon)


class SuggestionForm(forms.Form):
    """A suggested edit, with an adjustable score and the lexicon to save it to.

    `offer` contains the edit as signed JSON, so accepting it does not require ranking the suggestions again.
    `suggested_edit` is that edit, or None if `offer` is missing or its signature is invalid.
    """

    offer = forms.CharField(widget=forms.HiddenInput)
    score = build_score_field()

    def __init__(
        self, data: Any, scoring_context: ScoringContext, suggested_edit: Edit | None = None, **options: Any
    ) -> None:
        super().__init__(data, auto_id=False, **options)
        if suggested_edit is None:
            with suppress(signing.BadSignature):
                suggested_edit = Edit.from_json(signing.loads(data.get("offer", ""), salt=_SIGNING_SALT))
        self.suggested_edit = suggested_edit
        entry = scoring_context.workbench.snapshot.entries.get(suggested_edit.entry.key) if suggested_edit else None
        self.fields["target"] = self.target_field = TargetField(scoring_context, entry)

    @classmethod
    def from_suggestion(cls, suggestion: Suggestion, scoring_context: ScoringContext) -> Self:
        """Return an unbound form for `suggestion`.

        Its initial target is the domain lexicon, or the nearest other editable lexicon if the suggestion is general.
        """
        edit = suggestion.edit
        offer = signing.dumps(edit.as_json(), salt=_SIGNING_SALT, compress=True)
        form = cls(None, scoring_context, edit, initial={"offer": offer, "score": edit.entry.score})
        targets = list(form.target_field.lexicon_by_value)
        # An existing domain lexicon is the first choice, and a new one is the last.
        domain_target = targets.pop(0 if scoring_context.uses_domain_lexicon else -1)
        form.initial["target"] = targets[0] if suggestion.is_general and targets else domain_target
        return form

    def clean_offer(self) -> None:
        if self.suggested_edit is None:
            raise forms.ValidationError("The signature is invalid. Send the `offer` value of a listed suggestion.")

    @property
    def edit(self) -> Edit:
        """The suggested edit with the submitted score. The form must be valid."""
        assert self.suggested_edit
        return Edit(self.suggested_edit.before, replace_score(self.suggested_edit.entry, self.cleaned_data["score"]))

"""Forms that create, edit, split or comment on one entry."""

from dataclasses import replace
from typing import Any, Self, override

from django import forms
from django.utils.translation import gettext_lazy as _

from arsa_site.web.shortcuts import build_choices
from arsa_site.web.template_filters import format_signed
from lexicon import edits
from lexicon.arabic.normalise import compute_search_key
from lexicon.arabic.tokenise import is_only_punctuation
from lexicon.edits import Edit
from lexicon.entries import (
    CHOICES,
    FIELDS,
    MAX_SCORE,
    MAX_TERM_LENGTH,
    MIN_SCORE,
    SCORED_KINDS,
    Entry,
    Form,
    Kind,
    Snapshot,
    deduplicate_forms,
)
from lexicon.formats.columns import FORM_FIELDS, list_form_texts
from lexicon.formats.reader import iter_list_items, quote_form, split_forms
from lexicon.models import ChangeSet, Comment, EntryVersion
from lexicon.services.workbench import Workbench

# Each label is in a left-to-right isolate, so that its sign precedes the digit on right-to-left pages.
SCORE_CHOICES = [(score, f"\u2066{format_signed(score)}\u2069") for score in range(MIN_SCORE, MAX_SCORE + 1)]
ARABIC_WIDGET_ATTRS = {"dir": "rtl", "lang": "ar", "autocomplete": "off"}
_MAX_VERSIONS_TO_SEARCH = 50


def build_score_field(**options: Any) -> forms.TypedChoiceField:
    """Return a field for choosing an integer from `MIN_SCORE` to `MAX_SCORE`."""
    return forms.TypedChoiceField(label=_("Score"), choices=SCORE_CHOICES, coerce=int, **options)


def build_reason_field() -> forms.CharField:
    """Return an optional field for the reason of a change set or a proposal."""
    return forms.CharField(label=_("Reason"), max_length=500, required=False, widget=forms.TextInput({"dir": "auto"}))


def _build_choice_field(name: str, *, required: bool = False) -> forms.ChoiceField:
    """Return a field for the enumerated entry field `name`, with a blank choice unless it is `required`."""
    choices = build_choices(CHOICES[name], None if required else "–")
    return forms.ChoiceField(label=_(FIELDS[name]), choices=choices, required=required)


class TermField(forms.CharField):
    """A head word or phrase. Whitespace is collapsed, and a value with only punctuation is rejected."""

    def __init__(self) -> None:
        super().__init__(label=_("Head word"), max_length=MAX_TERM_LENGTH, widget=forms.TextInput(ARABIC_WIDGET_ATTRS))

    @override
    def clean(self, value: Any) -> str:
        term = " ".join(super().clean(value).split())
        if is_only_punctuation(term):
            raise forms.ValidationError(_("Enter a word, a phrase or an emoji."))
        return term


class QuickEditForm(forms.Form):
    """Edit the main fields of `entry`, or create an entry if it is None.

    Subclasses add more fields. An entry field that the form does not have keeps its value.
    """

    term = TermField()
    score = build_score_field(initial=0)
    pos = _build_choice_field("pos")
    reason = build_reason_field()
    version = forms.CharField(required=False, widget=forms.HiddenInput)  # `Entry.version` when the form was rendered

    # `validate_edit` sets these if another user changed the entry after the form was rendered.
    conflicting_edit: Edit | None = None  # the other user's change
    conflicting_change_set: ChangeSet | None = None
    rebased_edit: Edit | None = None  # the edit that submitting the form again would make

    def __init__(self, data: Any, entry: Entry | None, **options: Any) -> None:
        super().__init__(data, **options)
        self.entry = entry
        if entry:
            self.initial = {**entry.as_json(), "version": entry.version, **self.initial}

    def build_similar_form(self, data: Any, entry: Entry) -> Self:
        """Return a form of this class for `data` and `entry`. A subclass with more arguments must override this."""
        return type(self)(data, entry)

    def validate_edit(self, workbench: Workbench, **defaults: Any) -> Edit | None:
        """Return the edit to save, or None if the form is unbound or has errors. `defaults` are as in `build_edit`.

        An error is added if a new entry duplicates an existing one, or if the submitted `version` is outdated.
        """
        if not self.is_valid():
            return None
        edit = self.build_edit(workbench.snapshot, **defaults)
        if self.entry is None:
            head_entries = workbench.catalogue.list_head_entries(compute_search_key(edit.entry.term))
            if any(entry.kind == edit.entry.kind and entry.term == edit.entry.term for entry in head_entries):
                self.add_error("term", _("An entry for this word already exists."))
                return None
        elif self.cleaned_data["version"] != self.entry.version:
            self._handle_conflict(workbench, self.entry, edit)
            return None
        return edit

    def _handle_conflict(self, workbench: Workbench, current_entry: Entry, edit: Edit) -> None:
        """Add an error, and refill the form with the user's changes rebased on `current_entry` for resubmission.

        `edit` sets every submitted field, so it would undo the other user's change. It is used only if the version
        that the form was rendered from is not found in the entry's recent history.
        """
        history = EntryVersion.objects.filter(lexicon__in=workbench.chain, key=current_entry.key).order_by("-pk")
        versions = list(history.select_related("change_set__author")[:_MAX_VERSIONS_TO_SEARCH])
        past_entries = (version.edit.after for version in versions)
        submitted_version = self.cleaned_data["version"]
        base_entry = next((entry for entry in past_entries if entry and entry.version == submitted_version), None)
        if base_entry:
            base_form = self.build_similar_form(self.data, base_entry)
            if base_form.is_valid():
                edit = edits.rebase_edit(base_form.build_edit(workbench.snapshot), current_entry).edit
        self.conflicting_edit = Edit(base_entry, current_entry)
        self.conflicting_change_set = versions[0].change_set
        self.rebased_edit = edit

        rebased_form = self.build_similar_form(None, edit.entry)
        data = {name: self.data.get(name) for name in self.fields}
        for name in self.fields.keys() & {*FIELDS, *FORM_FIELDS}:
            data[name] = rebased_form[name].initial
        data["version"] = current_entry.version
        self.data = data
        self.add_error(None, _("This entry was changed while you were editing it. Your changes have not been saved."))

    def build_edit(self, snapshot: Snapshot, **defaults: Any) -> Edit:
        """Return the edit that the cleaned data describes, without checking for duplicates or conflicts.

        `defaults` are values, such as `kind`, for fields that the form does not have. They apply only to a new entry.
        """
        field_values = {name: value for name, value in self.cleaned_data.items() if name in FIELDS}
        score = field_values.pop("score")
        if self.entry is None:
            field_values = defaults | field_values
            key = snapshot.generate_unique_key(field_values.get("kind", Kind.SENTIMENT), field_values["term"])
            entry = Entry(key, **field_values)
        else:
            entry = replace(self.entry, **field_values)
        if entry.kind not in SCORED_KINDS:
            entry = replace(entry, score=0)
        elif score != entry.score or self.entry is None:
            entry = edits.replace_score(entry, score)
        return Edit(self.entry, replace(entry, forms=deduplicate_forms(entry.term, self.get_entry_forms(entry))))

    def get_entry_forms(self, entry: Entry) -> list[Form]:
        """Return the word forms to save for `entry`. They may contain duplicates."""
        return list(entry.forms)


class RowForm(QuickEditForm):
    """Edit an entry inline in the entry table."""

    dialect = _build_choice_field("dialect")
    emotion = _build_choice_field("emotion")


class EntryForm(RowForm):
    """Edit all editable fields of an entry, with one comma-separated field for each type of word form."""

    kind = _build_choice_field("kind", required=True)
    note = forms.CharField(label=_("Note"), required=False, widget=forms.Textarea({"rows": 1, "dir": "auto"}))

    def __init__(self, data: Any, entry: Entry | None, **options: Any) -> None:
        super().__init__(data, entry, **options)
        for field in FORM_FIELDS:
            self.fields[field] = forms.CharField(
                label=_(field.label),
                required=False,
                max_length=20_000,
                widget=forms.Textarea(ARABIC_WIDGET_ATTRS | {"rows": 1}),
                initial="\N{ARABIC COMMA} ".join(map(quote_form, list_form_texts(entry, field))) if entry else "",
            )

    @property
    def word_form_fields(self) -> list[forms.BoundField]:
        """The fields for inflections, variants, synonyms and antonyms."""
        return [self[field] for field in FORM_FIELDS]

    @override
    def clean(self) -> None:
        for field in FORM_FIELDS:
            items = list(iter_list_items(self.cleaned_data.get(field, "")))
            if any(len(text) > MAX_TERM_LENGTH for text, _is_form in items):
                self.add_error(field, _("Separate the forms with commas."))
            elif any(text and not is_form for text, is_form in items):
                self.add_error(field, _("A form has no letters. Put it between backticks (`), or remove it."))

    @override
    def get_entry_forms(self, entry: Entry) -> list[Form]:
        submitted_forms = [
            Form(text, *form_type)
            for field, form_type in FORM_FIELDS.items()
            for text in split_forms(self.cleaned_data[field])
        ]
        # No field lists an unconfirmed form other than a synonym, which the API can create.
        submitted_texts = {form.text for form in submitted_forms}
        submitted_forms += [
            form
            for form in entry.forms
            if (form.relation, form.confirmed) not in FORM_FIELDS.values() and form.text not in submitted_texts
        ]
        # Existing forms come first and keep their order, so that submitting them unchanged is not an edit.
        return [form for form in entry.forms if form in submitted_forms] + submitted_forms


class SplitForm(forms.Form):
    """Choose the forms of `entry` to move to a new entry (`texts`), and the new entry's head word and score."""

    texts = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False)
    head = forms.ChoiceField(label=_("Head word"), widget=forms.Select(ARABIC_WIDGET_ATTRS))
    score = build_score_field()

    def __init__(self, data: Any, entry: Entry) -> None:
        super().__init__(data, initial={"score": entry.score})
        for name in ("texts", "head"):
            self.fields[name].choices = [(form.text, form.text) for form in entry.forms]  # type: ignore[attr-defined]


class CommentForm(forms.ModelForm):
    """Add a comment to an entry."""

    class Meta:
        model = Comment
        fields = ["text"]

"""Template filters that display entries and edits in the user's language."""

from typing import TypedDict

from django import template

from arsa_site.core.messages import LabelledEnum
from arsa_site.web.template_filters import render_message, render_score
from lexicon.edits import Edit
from lexicon.entries import CHOICES, FIELDS, Entry, Form, Relation
from lexicon.polarity import Polarity

register = template.Library()
_ENUM_BY_FIELD: dict[str, type[LabelledEnum]] = {**CHOICES, "polarity": Polarity, "relation": Relation}
_LABELS_BY_FIELD = {field: {member.value: member.label for member in enum} for field, enum in _ENUM_BY_FIELD.items()}


class FieldChange(TypedDict):
    """One changed field of an entry, formatted for display."""

    field: str
    label: str  # the field's translated label
    old_value: str | list[Form]  # the old value or, for "forms", the removed forms
    new_value: str | list[Form]  # the new value or, for "forms", the added and modified forms


@register.filter
def get_choice_label(value: str, field: str) -> str:
    """Return the translated label of `value` of the enumerated `field`: `{{ entry.pos|get_choice_label:"pos" }}`."""
    return render_message(_LABELS_BY_FIELD[field].get(value, ""))


@register.filter
def list_changed_fields(edit: Edit) -> list[FieldChange]:
    """Return the old and new value of each field that `edit` changes. An addition or a deletion has none."""
    before, after = edit
    if before is None or after is None:
        return []
    fields = edit.changed_fields
    if "score" in fields:
        fields = [field for field in fields if field != "polarity"]  # a new score also resets the stated polarity
    return [_describe_change(field, before, after) for field in fields]


def _describe_change(field: str, before: Entry, after: Entry) -> FieldChange:
    label = render_message(FIELDS[field])
    if field != "forms":
        return FieldChange(
            field=field, label=label, old_value=_format_value(before, field), new_value=_format_value(after, field)
        )
    remaining_texts = {form.text for form in after.forms}
    removed_forms = [form for form in before.forms if form.text not in remaining_texts]
    added_forms = [form for form in after.forms if form not in before.forms]
    return FieldChange(field=field, label=label, old_value=removed_forms, new_value=added_forms)


def _format_value(entry: Entry, field: str) -> str:
    value = getattr(entry, field)
    if field == "score":
        return render_score(value)
    return get_choice_label(value, field) if field in _LABELS_BY_FIELD else value

"""Template tags and filters that render score breakdowns, class names and preset names."""

from urllib.parse import urlencode

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe
from django.utils.translation import pgettext_lazy

from analysis.engine.explanation.breakdown import Breakdown, Segment
from analysis.engine.scoring.matching import BY_STEM
from arsa_site.web.template_filters import format_signed, get_sign_class, render_message
from lexicon.arabic.normalise import compute_search_key
from lexicon.polarity import Polarity

register = template.Library()
_POLARITY_BY_NAME = {polarity.value: polarity for polarity in Polarity}
_PRESET_NAMES = {
    "standard": pgettext_lazy("preset", "standard"),
    "paper": pgettext_lazy("preset", "paper"),
    "ordinal": pgettext_lazy("preset", "ordinal"),
    "ordinal-review": pgettext_lazy("preset", "ordinal-review"),
}


@register.filter
def build_editor_query(segment: Segment) -> str:
    """Return the query string that opens the term editor for the word in `segment`.

    It selects the matched entry, unless that is not editable or the word only shares a stem with several forms. In
    those cases the editor offers a new entry, and `whole` stops it from stripping the word's clitics.
    """
    match = segment.match
    if not match:
        return urlencode({"word": segment.text})
    if match.entry.is_editable and (len(match.indexed_forms) == 1 or not match.flags & BY_STEM):
        return urlencode({"key": match.entry.key, "word": segment.text})
    return urlencode({"word": segment.text, "whole": 1})


@register.simple_tag
def highlight_terms(breakdown: Breakdown, entry_key: str = "", spelling: str = "") -> str:
    """Return the text as HTML with its terms marked. Emphasise matches of `entry_key` or the search key `spelling`."""

    def render_segment(segment: Segment) -> str:
        has_spelling = spelling and segment.is_word and spelling in compute_search_key(segment.text).split()
        term = segment.term
        if term is None:
            if has_spelling:
                return format_html('<mark class="word highlighted">{}</mark>', segment.text)
            return escape(segment.text)
        matches_entry = entry_key and any(form.entry.key == entry_key for form in term.match.indexed_forms)
        return format_html(
            '<mark class="term {}{}" data-contribution="{}">{}</mark>',
            get_sign_class(term.contribution),
            " highlighted" if has_spelling or matches_entry else "",
            format_signed(term.contribution),
            segment.text,
        )

    return mark_safe("".join(map(render_segment, breakdown.segments)))


@register.filter
def format_class_name(name: str) -> str:
    """Return `name` translated if it is a polarity. Any other class name is user data, and is returned unchanged."""
    return render_message(_POLARITY_BY_NAME[name]) if name in _POLARITY_BY_NAME else name


@register.filter
def format_preset_name(name: str) -> str:
    """Return `name` translated if it names a built-in preset, and unchanged otherwise."""
    return str(_PRESET_NAMES.get(name, name))


@register.simple_tag
def render_class_chip(name: str) -> str:
    """Return the class `name` as an HTML chip in the colour of its polarity, or a dash if `name` is empty."""
    if not name:
        return "–"
    css_class = _POLARITY_BY_NAME.get(name, "")
    return format_html('<span class="chip {}"><bdi>{}</bdi></span>', css_class, format_class_name(name))

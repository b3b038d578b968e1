"""Template filters and tags for numbers, messages and navigation. The settings load them into every template."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from django import template
from django.forms import BoundField
from django.template.defaultfilters import stringfilter
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.translation import gettext, ngettext

from arsa_site.core.messages import Message, MessageJSON
from arsa_site.web import builtin_names

MINUS = "\N{MINUS SIGN}"
_MISSING_NUMBER = "\N{EN DASH}"
_BIDI_ISOLATE_FORMAT = "\N{FIRST STRONG ISOLATE}{}\N{POP DIRECTIONAL ISOLATE}"
_MAX_EXCERPT_LENGTH = 300

register = template.Library()
register.filter("translate_name", stringfilter(builtin_names.translate_name))


@register.filter
def format_signed(value: float) -> str:
    """Return `value` with its sign and at most two decimals, as in "+1.5". Zero has no sign."""
    return f"{round(value, 2):+g}".replace("-", MINUS) if value else "0"


@register.filter
def render_score(value: float) -> str:
    """Return HTML for a signed score, coloured by its sign. The sign stays on the left in right-to-left text."""
    return format_html('<bdi dir="ltr" class="score {}">{}</bdi>', get_sign_class(value), format_signed(value))


@register.filter
def get_sign_class(value: float) -> str:
    """Return the CSS class for the sign of `value`."""
    if value > 0:
        return "positive"
    return "negative" if value < 0 else "neutral"


@register.filter
def format_percent(value: float | None) -> str:
    """Return HTML for the fraction `value` as a percentage with one decimal, or a dash if it is None or ""."""
    if value in (None, ""):  # a template passes "" for an undefined variable
        return _MISSING_NUMBER
    return format_html('<bdi dir="ltr">{}</bdi>', f"{value:.1%}")


@register.filter
def format_decimal(value: float | None) -> str:
    """Return HTML for `value` with three decimals, or a dash if it is None or ""."""
    if value in (None, ""):
        return _MISSING_NUMBER
    return format_html('<bdi dir="ltr">{}</bdi>', f"{value:.3f}".replace("-", MINUS))


@register.filter
def format_count(value: int) -> str:
    """Return `value` with commas as thousands separators, in every language."""
    return f"{value:,}"


def translate_message(message: Message, value_format: str = "{}") -> str:
    """Return `message` in the active language, with each value formatted by `value_format`.

    A value that is a built-in name, such as the name of the demo dataset, is translated too.
    """
    translated_names = {
        key: builtin_names.translate_name(value) for key, value in message.values.items() if isinstance(value, str)
    }
    return replace(message, values=message.values | translated_names).render(gettext, value_format, ngettext)


@register.filter
def render_message(message: Message | MessageJSON | str) -> str:
    """Translate a `Message`, its JSON form, a `LabelledEnum` member or a marked string into the active language.

    A message's values are wrapped in Unicode isolates, so that each keeps its own text direction.
    """
    if isinstance(message, dict):
        message = Message.from_json(message)
    if isinstance(message, Message):
        return translate_message(message, _BIDI_ISOLATE_FORMAT)
    return gettext(getattr(message, "label", message)) if message else ""


@register.filter
def get_item(mapping: Mapping[Any, Any], key: Any) -> Any:
    """Return `mapping[key]`, or None. The template language cannot look up a key that is in a variable."""
    return mapping.get(key)


@register.filter
def truncate_text(text: str) -> str:
    """Return `text` for display in a list: its first 300 characters and an ellipsis, if it is longer."""
    return text if len(text) <= _MAX_EXCERPT_LENGTH else text[:_MAX_EXCERPT_LENGTH] + "…"


@register.filter
def format_datetime(value: datetime) -> str:
    """Return a `<time>` element for `value`, in the current time zone and the active language's format."""
    local_time = timezone.localtime(value)
    label = date_format(local_time, gettext("j M Y, H:i"))
    return format_html('<time datetime="{}">{}</time>', local_time.isoformat(), label)


@register.filter
def format_revision(number: int) -> str:
    """Return HTML for the number of a lexicon revision, such as "r12"."""
    return format_html('<bdi class="revision">{}</bdi>', gettext("r%(number)s") % {"number": number})


@register.simple_tag
def render_shortcut(keys: str, description: str, required_feature: str = "") -> str:
    """Return one row of the keyboard shortcuts dialog. `keys` is a space-separated list of key names.

    `required_feature` names a page feature, such as "search". `layout.css` hides the row on pages that lack it.
    """
    keys_html = format_html_join(" ", "<kbd>{}</kbd>", ([key] for key in keys.split()))
    return format_html('<div data-needs="{}"><dt>{}</dt><dd>{}</dd></div>', required_feature, keys_html, description)


@register.simple_tag(takes_context=True)
def render_nav_link(
    context: template.Context, url_name: str, label: str, *url_arguments: Any, path_prefixes: str = "", badge: int = 0
) -> str:
    """Return a navigation link to `url_name`, followed by the count `badge` unless that is 0.

    The link is marked as current on its own page, and on paths that start with one of the space-separated
    `path_prefixes`.
    """
    url = reverse(url_name, args=url_arguments)
    request = context.get("request")
    is_current = request and (request.path == url or request.path.startswith(tuple(path_prefixes.split())))
    current_attribute = mark_safe(' aria-current="page"' if is_current else "")
    badge_html = format_html(' <span class="chip caution">{}</span>', badge) if badge else ""
    return format_html('<a href="{}"{}>{}{}</a>', url, current_attribute, label, badge_html)


@register.simple_tag
def render_select(field: BoundField) -> str:
    """Return a `<select>` for `field`. Django's widget renders one template per option, which is many times slower."""
    options_html = _render_options(field.field.choices, str(field.value()))  # type: ignore[attr-defined]
    return format_html('<select name="{}">{}</select>', field.html_name, mark_safe(options_html))


def _render_options(choices: Any, selected_value: str) -> str:
    """Return escaped `<option>` elements for Django's `choices`. A label that is a list becomes an `<optgroup>`."""
    elements = []
    for value, label in choices:
        if isinstance(label, list):
            elements.append(f'<optgroup label="{escape(value)}">{_render_options(label, selected_value)}</optgroup>')
        else:
            selected_attribute = " selected" if str(value) == selected_value else ""
            elements.append(f'<option value="{escape(value)}"{selected_attribute}>{escape(label)}</option>')
    return "".join(elements)

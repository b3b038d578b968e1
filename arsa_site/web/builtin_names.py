"""The names of objects that ARSA creates by itself. They are stored in English, and translated when displayed."""

import re

from django.utils.translation import gettext, gettext_noop

DEFAULT_LEXICON_NAME = gettext_noop("Team lexicon")
DEMO_DATASET = gettext_noop("Demo reviews")
DEMO_SOURCE = gettext_noop("Model-written and model-labelled, for trying ARSA")
DEMO_MODELS = gettext_noop("Demo: three models")
DEMO_PRACTICE = gettext_noop("Demo: try labelling")
_DEMO_ANNOTATORS = (
    gettext_noop("Model: the demo's writer"),
    gettext_noop("Model: preset standard"),
    gettext_noop("Model: preset paper"),
)
_BUILTIN_NAMES = {DEFAULT_LEXICON_NAME, DEMO_DATASET, DEMO_SOURCE, DEMO_MODELS, DEMO_PRACTICE, *_DEMO_ANNOTATORS}
_GENERATED_COLUMN_NAME = re.compile(r"column (\d+)")  # for a column of an imported table that has no header


def translate_name(name: str) -> str:
    """Return `name` in the active language if ARSA generated it. Return a name that a user entered unchanged."""
    if match := _GENERATED_COLUMN_NAME.fullmatch(name):
        return gettext("column %(number)s") % {"number": match[1]}
    return gettext(name) if name in _BUILTIN_NAMES else name

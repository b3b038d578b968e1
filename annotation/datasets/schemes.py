"""Look up, parse and create label schemes, both built-in and custom."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.db import transaction

from annotation.datasets.label_names import BUILTIN_LABEL_NAMES
from annotation.models import Label, Scheme
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db.locks import acquire_write_lock
from lexicon.polarity import Polarity, parse_polarity

# U, S, F and P are reserved for undo, skip, flag and propose.
SHORTCUT_KEYS = "1234567890abcdeghijklmnoqrtvwxyz"
MAX_LABEL_NAME_LENGTH = 60
_MAX_SCHEME_NAME_LENGTH = 120
_FIELD_SEPARATOR = re.compile("[,\N{ARABIC COMMA}]")


class BuiltinScheme(NamedTuple):
    """The definition of a built-in scheme. Its database rows are created on first use."""

    title: str  # untranslated
    label_names: list[str]
    is_ordered: bool = True


class LabelSpec(NamedTuple):
    """The fields of a label that is not saved yet."""

    key: str
    name: str
    polarity: str


# Smallest first, which `find_smallest_scheme` relies on.
BUILTIN_SCHEMES = {
    "two": BuiltinScheme(_("Two classes"), ["negative", "positive"]),
    "neutral": BuiltinScheme(_("With neutral"), ["negative", "neutral", "positive"]),
    "mixed": BuiltinScheme(_("With mixed"), ["negative", "mixed", "positive"]),
    "four": BuiltinScheme(_("With neutral and mixed"), ["negative", "neutral", "mixed", "positive"], is_ordered=False),
    "five": BuiltinScheme(_("Five points"), ["very negative", "negative", "neutral", "positive", "very positive"]),
    "seven": BuiltinScheme(_("Seven points"), [name for name in BUILTIN_LABEL_NAMES if name != "mixed"]),
}


@transaction.atomic
def create_scheme(labels: Sequence[LabelSpec], *, name: str, is_ordered: bool = True, builtin: str = "") -> Scheme:
    """Create a scheme with `labels`, in that order. `builtin` is the code of a built-in scheme."""
    scheme = Scheme.objects.create(name=name, is_ordered=is_ordered, builtin=builtin)
    Label.objects.bulk_create(
        Label(scheme=scheme, position=position, **label._asdict()) for position, label in enumerate(labels)
    )
    return scheme


def build_scheme_name(label_names: Iterable[str]) -> str:
    """Return the name of a custom scheme: its `label_names` joined, and truncated to fit `Scheme.name`."""
    return " · ".join(label_names)[:_MAX_SCHEME_NAME_LENGTH]


@acquire_write_lock("schemes")
def get_builtin_scheme(code: str) -> Scheme:
    """Return the scheme for `code`, a key of `BUILTIN_SCHEMES`, creating it on first use."""
    definition = BUILTIN_SCHEMES[code]
    if scheme := Scheme.objects.filter(builtin=code).first():
        return scheme
    labels = _build_builtin_label_specs(definition.label_names)
    return create_scheme(labels, name=definition.title, is_ordered=definition.is_ordered, builtin=code)


def _build_builtin_label_specs(label_names: Iterable[str]) -> list[LabelSpec]:
    """Return a spec for each built-in label name, with consecutive shortcut keys."""
    return [
        LabelSpec(key, name, polarity=name.split()[-1]) for key, name in zip(SHORTCUT_KEYS, label_names, strict=False)
    ]


def find_smallest_scheme(label_names: Collection[str]) -> Scheme | None:
    """Return the smallest built-in scheme that contains all `label_names`, or None."""
    for code, definition in BUILTIN_SCHEMES.items():
        if set(label_names) <= set(definition.label_names):
            return get_builtin_scheme(code)
    return None


def get_or_create_scheme(label_names: Collection[str]) -> Scheme:
    """Return a scheme that contains `label_names`, a subset of `BUILTIN_LABEL_NAMES`.

    Create an unordered scheme if no built-in scheme contains them all.
    """
    if scheme := find_smallest_scheme(label_names):
        return scheme
    labels = [label for label in _build_builtin_label_specs(BUILTIN_LABEL_NAMES) if label.name in label_names]
    return create_scheme(labels, name=build_scheme_name(label.name for label in labels), is_ordered=False)


def parse_label_specs(text: str) -> list[LabelSpec]:
    """Parse `text`, which has one `key, name, polarity` line per label, in scheme order.

    Raise InputError if a line is invalid, a key or name is repeated, or there are fewer than two labels.
    """
    labels = [_parse_label_spec(line) for line in text.splitlines() if line.strip()]
    distinct_keys = {label.key for label in labels}
    distinct_names = {label.name for label in labels}
    if len(labels) < 2 or len(distinct_keys) < len(labels) or len(distinct_names) < len(labels):
        raise InputError(_("A scheme requires at least two labels, each with a unique key and name."))
    return labels


def _parse_label_spec(line: str) -> LabelSpec:
    """Parse a `key, name, polarity` line. An omitted polarity is inferred from the name, and defaults to neutral."""
    fields = [field.strip() for field in _FIELD_SEPARATOR.split(line)]
    key, name, polarity_name = [*fields, "", ""][:3]
    # `int` converts an Arabic-Indic digit to its ASCII equivalent.
    key = str(int(key)) if key.isdecimal() and len(key) == 1 else key.lower()
    polarity = parse_polarity(polarity_name) if polarity_name else parse_polarity(name) or Polarity.NEUTRAL
    if len(key) != 1 or key not in SHORTCUT_KEYS or not 0 < len(name) <= MAX_LABEL_NAME_LENGTH or not polarity:
        template = _(
            "Invalid line “%(line)s”. Expected a key, a name and a polarity, separated by commas. The key "
            "must be a digit, or a Latin letter other than U, S, F or P."
        )
        raise InputError(template, line=line[:80])
    return LabelSpec(key, name, polarity)

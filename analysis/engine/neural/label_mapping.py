"""The mapping from a pretrained classifier's labels to a dataset's classes."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from analysis.engine.contract import convert_signs_to_labels
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from lexicon.polarity import parse_polarity

MAX_CLASS_NAME_LENGTH = 60  # equal to the limit on the name of a dataset's label


def get_class_polarities(labels: np.ndarray, true_signs: np.ndarray) -> dict[str, str]:
    """Return "positive", "negative" or "" for each class in `labels`, from the sign of the class's first text.

    Both arrays have one value per text. The label "" marks an unlabelled text, and is not a class.
    """
    classes, first_indices = np.unique(labels, return_index=True)
    polarities = convert_signs_to_labels(true_signs[first_indices])
    return {name: polarity for name, polarity in zip(classes.tolist(), polarities.tolist(), strict=True) if name}


def _parse_overrides(overrides_text: str, model_labels: Sequence[str]) -> dict[str, str]:
    """Parse comma-separated "label=class" pairs into a dict whose keys are spelt as in `model_labels`.

    Labels are case-insensitive. Raise InputError for a pair that has no "=" or an unknown label.
    """
    label_by_casefold = {label.casefold(): label for label in model_labels}
    overrides = {}
    for pair in filter(str.strip, re.split("[,\N{ARABIC COMMA}]", overrides_text)):
        label, separator, class_name = (part.strip() for part in pair.partition("="))
        if not separator or label.casefold() not in label_by_casefold:
            template = _(
                "Invalid label mapping %(pair)s. Enter label=class pairs separated by commas. Available "
                "labels: %(labels)s."
            )
            raise InputError(template, pair=pair.strip(), labels=", ".join(model_labels))
        overrides[label_by_casefold[label.casefold()]] = class_name
    return overrides


def _find_matching_classes(name: str, class_polarities: Mapping[str, str]) -> list[str]:
    """Return the classes called `name` in any letter case, or else those with the polarity that `name` denotes.

    If there are no classes, return a new one: that polarity, or else `name` itself.
    """
    polarity = parse_polarity(name)
    if not class_polarities:
        return [str(polarity or name)[:MAX_CLASS_NAME_LENGTH]]
    if same_name := [class_name for class_name in class_polarities if class_name.casefold() == name.casefold()]:
        return same_name
    return [
        class_name
        for class_name, class_polarity in class_polarities.items()
        if polarity and polarity == (parse_polarity(class_name) or class_polarity)
    ]


def build_label_mapping(
    model_labels: Sequence[str], class_polarities: Mapping[str, str], overrides_text: str
) -> dict[str, str]:
    """Return the class that each of `model_labels` maps to, or "" for a label that is ignored.

    `class_polarities` has each class's polarity, or "" where it is unknown. If it is empty, as for unlabelled reviews,
    the classes are derived from the labels. The "label=class" pairs in `overrides_text` take priority over matching
    by name or polarity. Raise InputError if a label is ambiguous or unrecognised, or if fewer than two classes remain.

    >>> build_label_mapping(["POS", "LABEL_1", "NEU"], {"good": "positive", "bad": "negative"}, "LABEL_1=bad")
    {'POS': 'good', 'LABEL_1': 'bad', 'NEU': ''}
    """
    overrides = _parse_overrides(overrides_text, model_labels)
    mapping = {}
    for label in model_labels:
        name = overrides.get(label, label)
        matches = _find_matching_classes(name, class_polarities) if name else [""]
        # A polarity that the dataset has no class for, such as neutral, is ignored without an error.
        may_be_ignored = label not in overrides and parse_polarity(label)
        if len(matches) > 1 or (not matches and not may_be_ignored):
            template = _(
                "The model’s label %(label)s is not mapped to a class. Enter %(label)s=class with one of "
                "%(classes)s, or leave the class empty to ignore the label."
            )
            raise InputError(template, label=label, classes=", ".join(class_polarities))
        mapping[label] = matches[0] if matches else ""
    if len(set(mapping.values()) - {""}) < 2:
        template = _("The model’s labels (%(labels)s) must map to at least two of the classes (%(classes)s).")
        raise InputError(template, labels=", ".join(model_labels), classes=", ".join(class_polarities) or "–")
    return mapping

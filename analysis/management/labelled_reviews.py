"""Reading a file's reviews and mapping their labels to classes, for `arsa evaluate`."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from django.core.management import CommandError

from analysis.engine.contract import SIGN_BY_POLARITY
from analysis.engine.evaluation.folds import parse_test_mask
from analysis.management import inputs
from annotation.imports.review_reader import MAX_LABELS, build_unknown_label_error, format_label_mapping
from annotation.management.options import parse_label_mapping
from arsa_site.core.errors import InputError
from arsa_site.management import base
from arsa_site.tables.columns import find_column
from lexicon.polarity import Polarity, parse_polarity


class LabelledReview(NamedTuple):
    """A review to evaluate on."""

    text: str
    label: str  # its class: a polarity or, for a trained method, a label without one as the file spells it
    is_test: bool  # whether it is in the predefined test set


def read_labelled_reviews(
    path: Path,
    options: Mapping[str, Any],
    command: base.Command,
    polarity_by_label: dict[str, str],
    *,
    allow_any_class: bool,
) -> list[LabelledReview]:
    """Return the reviews in `path` whose class is selected by --labels, and print how many were excluded.

    `polarity_by_label` has the label mapping of the files read earlier, and is updated with this file's. If
    `allow_any_class` is false, only positive and negative reviews are returned, and a label without a polarity raises
    CommandError. If it is true, such a label is a class of its own.
    """
    review_file = inputs.open_reviews(path, options, command)
    if review_file.columns.label is None:
        raise InputError(
            "No label column was found. Specify one with --label-column. Available columns: %(columns)s.",
            columns=review_file.table.columns,
        )
    rows = list(review_file.iter_rows())
    labels = {row.label for row in rows}
    explicit_mapping = parse_label_mapping(options["label_map"])
    class_by_label = review_file.build_label_mapping(labels, explicit_mapping, polarity_by_label)
    polarity_by_label.update(class_by_label)
    if unmapped_row := next((row for row in rows if row.label not in class_by_label), None):
        if not allow_any_class or len(labels) > MAX_LABELS:
            example = f"--label-map {unmapped_row.label[:30]}=positive"
            raise CommandError(f"{path}: {build_unknown_label_error(unmapped_row)} For example: {example}")
        class_by_label = {label: label for label in labels} | class_by_label

    selected_classes = _select_classes(base.split_commas(options["labels"]), class_by_label, allow_any_class)
    class_counts = Counter(class_by_label[row.label] for row in rows)
    exclusion_notes = [
        f"Excluded {count:,} {class_name or 'unlabelled'} reviews."
        for class_name, count in class_counts.items()
        if class_name not in selected_classes
    ]
    notes = [*review_file.build_row_notes(), format_label_mapping(class_by_label), *exclusion_notes]
    command.print_notes(f"{path.name}: {note}" for note in notes)
    selected_rows = [row for row in rows if class_by_label[row.label] in selected_classes]
    if not selected_rows:
        class_names = sorted(selected_classes or SIGN_BY_POLARITY, reverse=True)
        raise InputError("No review is labelled %(names)s.", names=" or ".join(class_names))

    split_index = find_column(review_file.table.columns, options["split_column"]) if options["split_column"] else None
    split_values = ["" if split_index is None else row.cells[split_index] for row in selected_rows]
    return [
        LabelledReview(row.text, str(class_by_label[row.label]), is_test)
        for row, is_test in zip(selected_rows, parse_test_mask(split_values).tolist(), strict=True)
    ]


def _select_classes(names: list[str], class_by_label: Mapping[str, str], allow_any_class: bool) -> set[str]:
    """Return the classes of `names`, which are labels of the file or polarities, or all classes if there are none.

    Unless `allow_any_class` is true, only positive and negative remain. Raise CommandError for an unknown name.
    """
    classes: set[str] = set()
    for name in names:
        class_name = class_by_label.get(name) or parse_polarity(name)
        if not class_name:
            raise CommandError(f"--labels must list labels of the file or {', '.join(Polarity)}, got {name}.")
        classes.add(class_name)
    classes = classes or set(class_by_label.values()) - {""}
    return classes if allow_any_class else classes & set(SIGN_BY_POLARITY)

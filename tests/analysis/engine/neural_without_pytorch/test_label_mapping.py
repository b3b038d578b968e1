"""The mapping from a pretrained classifier's labels to a dataset's classes."""

import pytest

from analysis.engine.neural.label_mapping import build_label_mapping
from arsa_site.core.errors import InputError

POLAR_CLASSES = {"negative": "negative", "positive": "positive"}
STAR_LABELS = [f"{count} stars" for count in range(1, 6)]


@pytest.mark.parametrize(
    ("labels", "class_polarities", "overrides_text", "expected"),
    [
        (["POS", "NEG", "NEU"], POLAR_CLASSES, "", ["positive", "negative", ""]),
        (["POS", "NEG", "NEU"], {}, "", ["positive", "negative", "neutral"]),
        (["positive", "negative"], {"راض": "positive", "ساخط": "negative"}, "", ["راض", "ساخط"]),
        (["LABEL_0", "LABEL_1"], POLAR_CLASSES, "label_0 = سلبي، LABEL_1=Positive,", ["negative", "positive"]),
        (
            STAR_LABELS,
            POLAR_CLASSES,
            "1 stars=neg,2 stars=neg,3 stars=,4 stars=pos,5 stars=pos",
            [*["negative"] * 2, "", *["positive"] * 2],
        ),
        (["joy", "anger"], {}, "", ["joy", "anger"]),
    ],
)
def test_labels_map_to_classes_by_override_name_or_polarity(labels, class_polarities, overrides_text, expected):
    assert list(build_label_mapping(labels, class_polarities, overrides_text).values()) == expected


@pytest.mark.parametrize(
    ("labels", "class_polarities", "overrides_text", "message"),
    [
        (["LABEL_0", "LABEL_1"], POLAR_CLASSES, "", "label LABEL_0 is not mapped"),
        (["POS", "NEG"], POLAR_CLASSES, "POS=great", "label POS is not mapped"),
        (["POS", "NEG"], POLAR_CLASSES, "POS", "Available labels: POS, NEG"),
        (["POS", "NEG"], POLAR_CLASSES, "POS=", "at least two"),
        (["POS", "NEG", "NEU"], {"4": "positive", "5": "positive", "1": "negative", "neutral": ""}, "", "label POS"),
    ],
)
def test_an_invalid_or_ambiguous_mapping_is_rejected(labels, class_polarities, overrides_text, message):
    with pytest.raises(InputError, match=message):
        build_label_mapping(labels, class_polarities, overrides_text)

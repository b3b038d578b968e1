"""Tests of reading annotators' labels in each supported layout."""

import pytest

from annotation.imports import label_layout
from annotation.imports.label_reader import read_labels
from arsa_site.core.errors import InputError
from arsa_site.tables.reader import open_table


def read_ratings(tmp_path, content):
    path = tmp_path / "labels.csv"
    path.write_text(content)
    table = open_table(path, label_layout.is_header)
    return read_labels(table, label_layout.infer_layout(table)).ratings


@pytest.mark.parametrize(
    ("content", "annotator_names"),
    [
        ("id,text,a,b,city\n1,جيد,Pos,positive,جدة\n2,سيء,NEG,,عمان\n3,عادي,neutral,neg,جدة\n", ["a", "b"]),
        ("a;b\nإيجابي;إيجابي\nسلبي;NA\nمحايد;سلبي\n", ["a", "b"]),
        ("item,rater,label\n1,a,pos\n2,a,neg\n1,b,pos\n3,a,neu\n3,b,neg\n3,b,neg\n", ["a", "b"]),
        (
            "text,annotator_1,annotator_2,label_1,label_2\nجيد,7.0,8.0,pos,pos\nسيء,8.0,,neg,\nعادي,8.0,7.0,neu,neg\n",
            ["7", "8"],
        ),
    ],
    ids=["wide format", "Arabic label names", "long format", "numbered pairs"],
)
def test_every_layout_produces_the_same_counts_in_scale_order(tmp_path, content, annotator_names):
    ratings = read_ratings(tmp_path, content)
    assert ratings.count_matrix.tolist() == [[0, 0, 2], [1, 0, 0], [1, 1, 0]]
    assert ratings.label_names == ["negative", "neutral", "positive"]
    assert ratings.annotator_names == annotator_names


def test_conflicting_labels_by_one_annotator_raise_an_error_with_both_row_numbers(tmp_path):
    with pytest.raises(InputError, match="Rows 2 and 4"):
        read_ratings(tmp_path, "id,annotator,label\n1,a,pos\n1,b,pos\n1,a,neg\n")

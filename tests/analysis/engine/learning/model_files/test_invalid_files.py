"""Rejection of foreign, damaged and inconsistent model files."""

import pickle
import zipfile
from io import BytesIO

import numpy as np
import pytest

from analysis.engine.learning.model_files.reader import convert_model_file
from analysis.engine.stored_models import StoredModel
from arsa_site.core.errors import InputError
from tests.cases.model_files import (
    FORMAT_1_SUFFIX,
    FORMAT_2_SUFFIX,
    INVALID_MESSAGE,
    assert_rejected,
    edit_manifest,
    read_binary_model,
    read_manifest,
    read_members,
    write_members,
)


def edit_classifier_array(content, path, edit):
    """Return the format 2 file `content` with `edit` applied to the array at the dotted `path` in its classifier."""
    members = read_members(content)
    reference = read_manifest(content)["state"]["learner"]["pipeline"]["classifier"]
    for key in path.split("."):
        reference = reference[key]
    output = BytesIO()
    np.save(output, edit(np.load(BytesIO(members[reference["$array"]]))))
    return write_members(members | {reference["$array"]: output.getvalue()})


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"text",
        pickle.dumps([1]),
        write_members({"reviews.csv": "text,label"}),
        write_members({"model.json": "[]"}),
        write_members({"model.json": '{"format": "other", "version": 7}'}),
        write_members({"schema.json": '{"__loader__": "ListNode", "content": []}'}),
        write_members({"schema.json": "[" * 100_000}),
    ],
    ids=["empty", "text", "pickle", "zip", "list", "other-format", "other-skops", "nested"],
)
def test_a_foreign_file_is_rejected(content):
    assert_rejected(content)
    with pytest.raises(InputError, match=INVALID_MESSAGE):
        convert_model_file(content)


@pytest.mark.parametrize("suffix", [FORMAT_1_SUFFIX, FORMAT_2_SUFFIX])
def test_a_truncated_or_corrupted_file_is_rejected(suffix):
    content = read_binary_model("best", suffix)
    assert_rejected(content[: len(content) // 2])
    members = read_members(content)
    uncompressed = bytearray(write_members(members, zipfile.ZIP_STORED))
    largest_array = max((member for name, member in members.items() if name.endswith(".npy")), key=len)
    uncompressed[uncompressed.index(largest_array) + len(largest_array) - 4] ^= 1
    assert_rejected(bytes(uncompressed))


def test_a_later_format_is_rejected_with_upgrade_advice():
    assert_rejected(write_members({"model.json": '{"format": "arsa-model", "version": 3}'}), "format 3, from a later")


@pytest.mark.parametrize(
    "changes",
    [
        {"version": 1},
        {"estimator": "LexiconClassifier"},
        {"estimator": "best"},
        {"settings": {"unknown": 1}},
        {"classes": ["a", "b", "c"]},
        {"classes": [["a"], ["b"]]},
        {"entries": [{"key": 1}]},
        {"duplicate_keys": "text"},
        {"duplicate_keys": {"$array": "arrays/missing.npy"}},
        {"state": {}},
    ],
    ids=str,
)
def test_an_inconsistent_manifest_is_rejected(changes):
    assert_rejected(edit_manifest(read_binary_model("tfidf-svm"), **changes))


@pytest.mark.parametrize(
    ("classifier", "path", "edit"),
    [
        pytest.param("tree", "children", np.zeros_like, id="cycle"),
        pytest.param("tree", "children", lambda children: children * 1_000, id="child-out-of-range"),
        pytest.param("tree", "features", lambda features: features + 10**6, id="feature-out-of-range"),
        pytest.param("svm", "coefficients", lambda weights: weights[:, 1:], id="shape"),
        pytest.param("svm", "coefficients", lambda weights: weights * np.nan, id="nan"),
        pytest.param("svm", "coefficients", lambda weights: weights.astype(object), id="pickled"),
        pytest.param("knn", "samples.columns", lambda columns: columns + 10**6, id="column-out-of-range"),
        pytest.param("knn", "samples.row_offsets", lambda offsets: offsets[::-1], id="decreasing-offsets"),
    ],
)
def test_an_inconsistent_array_is_rejected(classifier, path, edit):
    content = read_binary_model(f"tfidf-{classifier}")
    assert StoredModel.from_bytes(edit_classifier_array(content, path, np.copy)).classifier.classifier == classifier
    assert_rejected(edit_classifier_array(content, path, edit))


@pytest.mark.parametrize(("original", "replacement"), [("LinearSVC", "Popen"), ("ObjectNode", "FunctionNode")])
def test_a_format_1_file_with_an_unknown_class_or_node_is_rejected(original, replacement):
    members = read_members(read_binary_model("tfidf-svm", FORMAT_1_SUFFIX))
    schema = members["schema.json"].decode().replace(original, replacement)
    assert_rejected(write_members(members | {"schema.json": schema}))

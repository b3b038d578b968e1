"""The frozen model files in model-files.tar.xz, and functions that inspect and edit a model file.

Never regenerate the archive: it represents the files that users already have.

Release 1 trained each model on a few demo reviews with a lexicon of 30 entries, saved it as `GROUP/NAME.skops`, and
recorded its predictions in `GROUP/expected.json`. `GROUP/NAME.arsa-model` is the same model in format 2. A group's
name gives its scikit-learn version and class count. The group "neural" also holds `tiny-bert`, a transformer with
random weights.
"""

import json
import tarfile
import zipfile
from functools import cache
from io import BytesIO

import numpy as np
import pytest

from analysis.engine.stored_models import StoredModel
from arsa_site.core.errors import InputError
from tests.cases import CASES_DIRECTORY

ARCHIVE_PATH = CASES_DIRECTORY / "model-files.tar.xz"
FORMAT_1_SUFFIX, FORMAT_2_SUFFIX = ".skops", ".arsa-model"
BINARY_GROUP, MULTICLASS_GROUP = "sklearn-1.9-classes-2", "sklearn-1.8-classes-3"
INVALID_MESSAGE = "not a model that ARSA saved"


@cache
def read_fixtures():
    """Return the bytes of every member of the archive, by name."""
    with tarfile.open(ARCHIVE_PATH) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def read_fixture(name):
    return read_fixtures()[name]


@cache
def read_expected(group):
    """Return the "texts" of `group`, and release 1's predictions for them under "models"."""
    return json.loads(read_fixture(f"{group}/expected.json"))


def list_models(*groups):
    """Return "GROUP/NAME" for each model in `groups`."""
    return [f"{group}/{name}" for group in groups for name in read_expected(group)["models"]]


def assert_predicts_as_release_1(stored_model, model_name, tolerance=1e-6):
    """Assert that `stored_model` gives the results that are recorded for `model_name`, which is "GROUP/NAME"."""
    group, name = model_name.split("/")
    texts = read_expected(group)["texts"]
    expected = read_expected(group)["models"][name]
    probabilities, token_weights, _bounds = stored_model.classifier.predict_texts(texts, explain=True)
    assert stored_model.classifier.classes_.tolist() == expected["classes"]
    assert stored_model.duplicate_keys.tolist() == [0, 1, 2]
    # A text whose nearest neighbours tie has no recorded probabilities, because the CPU decides which NumPy selects.
    rows = [index for index, row in enumerate(expected["probabilities"]) if row is not None]
    expected_probabilities = np.array([expected["probabilities"][index] for index in rows])
    assert probabilities[rows] == pytest.approx(expected_probabilities, abs=tolerance)
    if expected["token_weights"] is None:
        assert token_weights is None
    else:
        assert token_weights == pytest.approx(expected["token_weights"], rel=tolerance, abs=tolerance)


def read_binary_model(name, suffix=FORMAT_2_SUFFIX):
    """Return the frozen file of the two-class model `name`."""
    return read_fixture(f"{BINARY_GROUP}/{name}{suffix}")


def read_members(content):
    """Return the bytes of each member of the ZIP archive `content`, by name."""
    with zipfile.ZipFile(BytesIO(content)) as zip_file:
        return {name: zip_file.read(name) for name in zip_file.namelist()}


def write_members(members, compression=zipfile.ZIP_DEFLATED):
    """Return a ZIP archive of `members`, which maps names to contents."""
    output = BytesIO()
    with zipfile.ZipFile(output, "w", compression, compresslevel=1) as zip_file:
        for name, content in members.items():
            zip_file.writestr(name, content)
    return output.getvalue()


def read_manifest(content):
    return json.loads(read_members(content)["model.json"])


def edit_manifest(content, **changes):
    """Return the format 2 file `content` with the top-level keys in `changes` replaced in its manifest."""
    return write_members(read_members(content) | {"model.json": json.dumps(read_manifest(content) | changes)})


def extract_structure(value):
    """Return the keys and predictor types in a manifest, without its other values."""
    if isinstance(value, dict):
        return {key: item if key == "type" else extract_structure(item) for key, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return list(map(extract_structure, value))
    return None


def assert_rejected(content, message=INVALID_MESSAGE):
    with pytest.raises(InputError, match=message):
        StoredModel.from_bytes(content)

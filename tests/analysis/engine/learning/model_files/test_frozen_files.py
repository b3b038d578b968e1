"""Loading and converting the frozen model files, which must predict as they did in release 1."""

import subprocess
import sys

import numpy as np
import pytest

from analysis.engine import estimators
from analysis.engine.learning.model_files import registry
from analysis.engine.learning.model_files.reader import convert_model_file
from analysis.engine.settings import CLASSIFIER_NAMES
from analysis.engine.stored_models import StoredModel
from tests.analysis.reviews import generate_separable_reviews
from tests.cases import CASES_DIRECTORY
from tests.cases.model_files import (
    BINARY_GROUP,
    FORMAT_1_SUFFIX,
    FORMAT_2_SUFFIX,
    MULTICLASS_GROUP,
    assert_predicts_as_release_1,
    extract_structure,
    list_models,
    read_binary_model,
    read_fixture,
    read_manifest,
    read_members,
)

MODEL_NAMES = list_models(BINARY_GROUP, MULTICLASS_GROUP)


@pytest.mark.parametrize("suffix", [FORMAT_1_SUFFIX, FORMAT_2_SUFFIX])
@pytest.mark.parametrize("name", MODEL_NAMES)
def test_a_frozen_file_predicts_and_explains_as_release_1_did(name, suffix):
    assert_predicts_as_release_1(StoredModel.from_bytes(read_fixture(name + suffix)), name)


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_a_converted_file_predicts_as_release_1_did_and_is_saved_again_unchanged(name):
    converted = convert_model_file(read_fixture(name + FORMAT_1_SUFFIX))
    stored_model = StoredModel.from_bytes(converted)
    assert_predicts_as_release_1(stored_model, name)
    assert stored_model.to_bytes() == convert_model_file(converted) == converted
    assert read_manifest(converted) == read_manifest(read_fixture(name + FORMAT_2_SUFFIX))


def test_the_frozen_files_cover_every_estimator_and_classifier_of_release_1():
    manifests = [read_manifest(read_fixture(name + FORMAT_2_SUFFIX)) for name in MODEL_NAMES]
    kinds = {kind for name, kind in registry.RELEASE_1_ESTIMATOR_KINDS.items() if name not in estimators.NEURAL}
    assert {manifest["estimator"] for manifest in manifests} == kinds
    assert len({manifest["settings"].get("classifier") for manifest in manifests} & set(CLASSIFIER_NAMES)) == 22


@pytest.mark.parametrize("name", ["best", "ranked-chi2", "induced", "vw-pca", "tfidf-hard_vote", "tfidf-rbf_svm"])
def test_a_new_file_has_the_keys_of_the_frozen_file(name):
    frozen_content = read_binary_model(name)
    model = StoredModel.from_bytes(frozen_content).classifier.fit(*generate_separable_reviews(30))
    manifest = read_manifest(StoredModel(model, np.arange(3)).to_bytes())
    assert extract_structure(manifest) == extract_structure(read_manifest(frozen_content))


def test_conversion_imports_no_machine_learning_library_and_no_django():
    script = (
        "import sys; from analysis.engine.learning.model_files.reader import convert_model_file; "
        "convert_model_file(sys.stdin.buffer.read()); "
        "print(sorted({'django', 'imblearn', 'sklearn', 'skops', 'torch'} & set(sys.modules)))"
    )
    content = read_binary_model("tfidf-soft_vote", FORMAT_1_SUFFIX)
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, input=content, cwd=CASES_DIRECTORY.parents[1]).strip() == b"[]"


@pytest.mark.parametrize("name", list_models("neural"))
def test_a_neural_file_converts_without_its_pretrained_model(name):
    converted = convert_model_file(read_fixture(name + FORMAT_1_SUFFIX))
    assert read_members(converted) == read_members(read_fixture(name + FORMAT_2_SUFFIX))

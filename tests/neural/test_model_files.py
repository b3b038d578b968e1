"""The frozen model files of the neural estimators, in both formats."""

import numpy as np
import pytest

from analysis.engine import estimators
from analysis.engine.learning.model_files import registry
from analysis.engine.stored_models import StoredModel
from tests.cases.model_files import (
    FORMAT_1_SUFFIX,
    FORMAT_2_SUFFIX,
    assert_predicts_as_release_1,
    assert_rejected,
    edit_manifest,
    extract_structure,
    list_models,
    read_fixture,
    read_fixtures,
    read_manifest,
)

MODEL_NAMES = list_models("neural")


@pytest.fixture(autouse=True)
def tiny_bert(tmp_path, monkeypatch):
    """Extract the transformer that the files name by the relative path "tiny-bert"."""
    (tmp_path / "neural" / "tiny-bert").mkdir(parents=True)
    for name, content in read_fixtures().items():
        if name.startswith("neural/tiny-bert/"):
            (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path / "neural")


@pytest.mark.parametrize("suffix", [FORMAT_1_SUFFIX, FORMAT_2_SUFFIX])
@pytest.mark.parametrize("name", MODEL_NAMES)
def test_a_frozen_file_predicts_as_release_1_did(name, suffix):
    # Embeddings are rounded to float16, which magnifies the differences between CPUs.
    tolerance = 1e-3 if name == "neural/embedded" else 1e-5
    assert_predicts_as_release_1(StoredModel.from_bytes(read_fixture(name + suffix)), name, tolerance)


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_a_saved_file_has_the_keys_of_the_frozen_file(name):
    frozen_content = read_fixture(name + FORMAT_2_SUFFIX)
    model = StoredModel.from_bytes(frozen_content).classifier
    manifest = read_manifest(StoredModel(model, np.arange(3)).to_bytes())
    assert extract_structure(manifest) == extract_structure(read_manifest(frozen_content))


def test_the_frozen_files_cover_every_neural_estimator_of_release_1():
    kinds = [read_manifest(read_fixture(name + FORMAT_2_SUFFIX))["estimator"] for name in MODEL_NAMES]
    assert set(kinds) == {
        kind for name, kind in registry.RELEASE_1_ESTIMATOR_KINDS.items() if name in estimators.NEURAL
    }


def test_parameters_of_another_network_are_rejected():
    content = read_fixture(f"neural/finetuned{FORMAT_2_SUFFIX}")
    assert_rejected(edit_manifest(content, settings=read_manifest(content)["settings"] | {"layers": 2}))
    assert_rejected(edit_manifest(content, classes=["negative", "positive"]))

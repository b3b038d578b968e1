"""Fixtures for the tests that need the extra `neural` and two small models from Hugging Face, and fail without them."""

import pytest
import torch
import transformers
from huggingface_hub import constants
from sklearn.linear_model import LogisticRegression

from analysis.engine.learning import process_pool
from analysis.engine.neural import hub
from analysis.engine.settings import ENCODER
from tests.analysis.reviews import CUE_WORDS, generate_separable_reviews
from tests.neural.mock_hub import serve_mock_hub


@pytest.fixture(autouse=True)
def single_process(monkeypatch):
    monkeypatch.setattr(process_pool, "MIN_PARALLEL_WORKLOAD", 10**9)


@pytest.fixture
def hub_server(monkeypatch, tmp_path):
    """A local MockHubServer that replaces Hugging Face, with an empty download cache."""
    with serve_mock_hub() as server:
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        yield server


@pytest.fixture(scope="session")
def small_model():
    """The ModelFiles of the default encoder."""
    return hub.fetch_model(ENCODER.default)


@pytest.fixture(scope="session")
def classifier_directory(small_model, tmp_path_factory):
    """The directory of an Arabic classifier: the small model, with a head for the synthetic reviews' three classes."""
    directory = tmp_path_factory.mktemp("classifier")
    texts, labels = generate_separable_reviews(120, tuple(CUE_WORDS), seed=1)
    tokeniser = transformers.AutoTokenizer.from_pretrained(small_model.directory)
    label_by_id = dict(enumerate(sorted(CUE_WORDS)))
    model_class = transformers.AutoModelForSequenceClassification
    model = model_class.from_pretrained(small_model.directory, id2label=label_by_id).eval()
    with torch.no_grad():
        pooled_states = model.bert(**tokeniser(texts, padding=True, return_tensors="pt")).pooler_output.numpy()
    head = LogisticRegression(C=100, max_iter=1_000).fit(pooled_states, labels)
    model.classifier.load_state_dict({"weight": torch.tensor(head.coef_), "bias": torch.tensor(head.intercept_)})
    model.save_pretrained(directory)
    tokeniser.save_pretrained(directory)
    (directory / "README.md").write_text("Fine-tuned on [ASTD](https://example.org/astd) and ArSAS.")
    return directory


@pytest.fixture
def fast_settings(small_model, classifier_directory):
    """Settings that give every neural method a small model and minimal training."""
    return {
        "encoder": small_model.versioned_name,
        "base_model": small_model.versioned_name,
        "pretrained": str(classifier_directory),
        "epochs": 1,
        "layers": 1,
    }

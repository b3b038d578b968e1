"""Fetching a pretrained model from a mock of Hugging Face, and from a directory."""

import json

import pytest

from analysis.engine.neural import hub, transformer
from arsa_site.core.errors import InputError
from arsa_site.jobs.execution import JobCancelledError
from tests.neural.mock_hub import (
    MAIN_COMMIT,
    MODEL_NAME,
    PICKLE_MODEL_FILES,
    PULL_REQUEST_COMMIT,
    SAFETENSORS_MODEL_FILES,
    write_model_files,
)


def test_a_download_excludes_pickles_and_code_and_is_cached(hub_server):
    model = hub.fetch_model(MODEL_NAME)
    assert model.versioned_name == f"{MODEL_NAME}@{MAIN_COMMIT}"
    assert sorted(path.name for path in model.directory.iterdir()) == ["config.json", "model.safetensors", "vocab.txt"]
    hub_server.requested_paths.clear()
    assert hub.fetch_model(model.versioned_name) == model
    assert not hub_server.requested_paths
    hub_server.error = (403, "")
    assert hub.fetch_model(MODEL_NAME) == model


@pytest.mark.parametrize(
    ("error", "message"),
    [
        ((404, "RepoNotFound"), "owner/model was not found on Hugging Face"),
        ((403, "GatedRepo"), "is a gated model"),
        ((403, ""), r"owner/model could not be downloaded from Hugging Face \(HTTP 403\)"),
    ],
)
def test_a_failed_download_reports_its_cause(hub_server, error, message):
    hub_server.error = error
    with pytest.raises(InputError, match=message):
        hub.fetch_model(MODEL_NAME)


def test_a_pickle_model_is_fetched_only_from_the_official_conversion_of_its_latest_commit(hub_server):
    hub_server.files_by_commit[MAIN_COMMIT] = PICKLE_MODEL_FILES
    for author, parent_commit in (("", MAIN_COMMIT), ("someone", MAIN_COMMIT), ("SFconvertbot", "c" * 40)):
        hub_server.pull_request_author = author
        hub_server.pull_request_parent = parent_commit
        with pytest.raises(InputError, match="no weights in the safetensors format"):
            hub.fetch_model(MODEL_NAME)
    assert not any("/resolve/" in path for path in hub_server.requested_paths)
    hub_server.pull_request_parent = MAIN_COMMIT
    assert hub.fetch_model(MODEL_NAME).version == PULL_REQUEST_COMMIT


def test_the_wait_for_a_download_can_be_cancelled(hub_server):
    def cancel_job(fraction):
        raise JobCancelledError

    hub_server.may_respond.clear()
    hub_server.error = (404, "RepoNotFound")  # ends the abandoned download after one request
    with pytest.raises(JobCancelledError):
        hub.fetch_model(MODEL_NAME, cancel_job)
    hub_server.may_respond.set()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (PICKLE_MODEL_FILES, "no weights in the safetensors format"),
        (
            PICKLE_MODEL_FILES | {"model.safetensors.index.json": '{"weight_map": {"a": "pytorch_model.bin"}}'},
            "safetensors format",
        ),
        (
            SAFETENSORS_MODEL_FILES | {"config.json": '{"auto_map": {"AutoModel": "modeling.Model"}}'},
            "requires custom code",
        ),
        (
            SAFETENSORS_MODEL_FILES | {"config.json": '{"transformers_weights": "adapter_model.bin"}'},
            "requires custom code",
        ),
        (SAFETENSORS_MODEL_FILES | {"config.json": "[1"}, "config.json of .* is damaged"),
        ({"model.safetensors": "weights"}, "is not a text model"),
        (SAFETENSORS_MODEL_FILES, "could not be loaded"),
    ],
)
def test_an_unsafe_or_invalid_model_directory_is_rejected(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        transformer.load_transformer(hub.fetch_model(write_model_files(tmp_path, files)), False)


def test_a_model_with_missing_weights_is_rejected(small_model, tmp_path):
    """The directory has an encoder's weights, and a config that declares a classifier."""
    for filename in ("model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        (tmp_path / filename).symlink_to(small_model.directory / filename)
    config = small_model.read_json(hub.CONFIG_FILE) | {"architectures": ["BertForSequenceClassification"]}
    model = hub.fetch_model(write_model_files(tmp_path, {hub.CONFIG_FILE: json.dumps(config)}))
    with pytest.raises(InputError, match="no weights for classifier"):
        transformer.load_transformer(model, True)


def test_a_modified_or_missing_directory_is_rejected(tmp_path):
    versioned_name = hub.fetch_model(write_model_files(tmp_path, SAFETENSORS_MODEL_FILES)).versioned_name
    assert hub.fetch_model(versioned_name).versioned_name == versioned_name
    (tmp_path / "model.safetensors").write_text("other weights")
    with pytest.raises(InputError, match="have changed"):
        hub.fetch_model(versioned_name)
    with pytest.raises(InputError, match="neither a directory nor a Hugging Face model name"):
        hub.fetch_model(str(tmp_path / "missing"))

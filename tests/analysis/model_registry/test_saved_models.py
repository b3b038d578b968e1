"""Downloading a saved model from its page and from the API, for each format that its stored file can have."""

import io
import json
import zipfile

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse

from analysis.engine.learning.model_files.reader import convert_model_file
from analysis.engine.stored_models import StoredModel
from analysis.models import Run, SavedModel
from annotation.models import Label
from arsa_site.accounts import tokens
from tests.analysis.pages import read_download
from tests.cases import CASES_DIRECTORY

FORMAT_1_CONTENT = (CASES_DIRECTORY / "release1" / "model-best.skops").read_bytes()


@pytest.fixture
def store_model(researcher, create_dataset, team_lexicon):
    """A function that creates a saved model whose stored file has the given name and content."""

    def create_model(file_name, content):
        dataset = create_dataset("text,label\nرائع,positive\n")
        run = Run.objects.create(
            dataset=dataset, lexicon=team_lexicon, lexicon_revisions=[], preset={}, method="best", settings={}
        )
        file = ContentFile(content, name=file_name)
        return SavedModel.objects.create(run=run, file=file, classes=[], review_count=0, owner=researcher.user)

    return create_model


@pytest.fixture
def download_from_page(researcher):
    return lambda model, **options: researcher.get(reverse("download_model", args=[model.pk]), **options)


@pytest.fixture
def download_from_api(researcher):
    client = Client(headers={"Authorization": f"Bearer {tokens.issue_token(user=researcher.user, name='test')}"})
    return lambda model: client.get(f"/api/v1/models/{model.pk}/download/")


@pytest.fixture(params=["download_from_page", "download_from_api"])
def download_model(request):
    return request.getfixturevalue(request.param)


def test_format_1_file_is_downloaded_as_an_equivalent_format_2_file(store_model, download_model):
    model = store_model("model.skops", FORMAT_1_CONTENT)
    response = download_model(model)
    content = read_download(response)

    assert f'filename="model-of-run-{model.run_id}.arsa-model"' in response["Content-Disposition"]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        manifest = json.loads(archive.read("model.json"))
    assert (manifest["format"], manifest["version"]) == ("arsa-model", 2)
    texts = ["ممتاز ورائع", "سيء جدا"]
    np.testing.assert_array_equal(
        StoredModel.from_bytes(content).classifier.predict_proba(texts),
        StoredModel.from_bytes(FORMAT_1_CONTENT).classifier.predict_proba(texts),
    )
    with model.file.open("rb") as stored_file:
        assert stored_file.read() == FORMAT_1_CONTENT


def test_converted_file_has_the_class_signs_of_the_training_dataset(store_model, download_from_page):
    model = store_model("model.skops", FORMAT_1_CONTENT)
    Label.objects.filter(name="positive").update(polarity="neutral")
    stored_model = StoredModel.from_bytes(read_download(download_from_page(model)))
    assert stored_model.sign_by_class == {"negative": -1, "positive": 0}


def test_format_2_file_is_downloaded_unchanged(store_model, download_model):
    buffer = io.BytesIO(convert_model_file(FORMAT_1_CONTENT))
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = b"A conversion would drop this comment."
    model = store_model("model.arsa-model", buffer.getvalue())
    assert read_download(download_model(model)) == buffer.getvalue()


def test_damaged_file_is_reported_instead_of_downloaded(store_model, download_from_page, download_from_api):
    model = store_model("model.skops", FORMAT_1_CONTENT[:1_000])
    assert "the file is damaged" in download_from_page(model, follow=True).text
    response = download_from_api(model)
    assert response.status_code == 400
    assert "the file is damaged" in response.text

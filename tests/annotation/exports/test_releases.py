"""Tests of dataset releases."""

import hashlib
import io
import zipfile

import pandas as pd
import pytest
from django.urls import reverse

from annotation.models import Campaign, Dataset
from arsa_site.jobs.models import Job
from tests.cases import CASES_DIRECTORY

STANDARD_COLUMNS = ["id", "text", "label", "label_source", "split"]


@pytest.fixture
def dataset(create_dataset):
    """Return a dataset of one review, with the extra columns `annotator_email` and `city`."""
    return create_dataset("text,annotator_email,city,label\nجيد,huda@example.org,جدة,pos\n")


def open_release(dataset, name):
    with dataset.releases.get(name=name).file.open() as file:
        return zipfile.ZipFile(io.BytesIO(file.read()))


def read_extra_columns(dataset, name):
    """Return the values of each extra column in the release `name`, by column name."""
    archive = open_release(dataset, name)
    rows = pd.concat(pd.read_parquet(archive.open(path)) for path in archive.namelist() if path != "README.md")
    return rows.drop(columns=STANDARD_COLUMNS).to_dict("list")


def test_release_is_immutable_and_its_data_card_describes_it(run_command, import_reviews, admin, run_pending_jobs):
    run_command(
        "import_reviews", CASES_DIRECTORY / "label-studio.json", "--name", "R", "--source", "A shop", "--terms", "CC0"
    )
    Campaign.objects.update(guidelines="Label the whole.")
    url = reverse("batches", args=[Dataset.objects.get().pk])
    admin.post(url, {"name": "1.0"})
    run_pending_jobs()
    import_reviews("text\nجديد\n", "--add")

    release = Dataset.objects.get().releases.get()
    content = b"".join(admin.get(reverse("download_release", args=[release.pk])).streaming_content)
    archive = zipfile.ZipFile(io.BytesIO(content))
    rows = pd.concat(pd.read_parquet(archive.open(name)) for name in archive.namelist() if name != "README.md")
    assert sorted(rows["id"]) == ["1", "2", "3", "4"]
    assert hashlib.sha256(content).hexdigest() == release.sha256
    data_card = archive.read("README.md").decode()
    for expected_text in ("A shop", "CC0", "Label the whole.", "| `raw_agreement` | 0.500 |", "| positive |"):
        assert expected_text in data_card
    assert "Scheme: negative, neutral, positive." in data_card
    assert "A release with this name already exists" in admin.post(url, {"name": "1.0"}).text


def test_page_releases_only_the_selected_extra_columns(dataset, admin, run_pending_jobs):
    url = reverse("batches", args=[dataset.pk])
    assert 'name="columns" value="city"' in admin.get(url).text
    admin.post(url, {"name": "default"})
    admin.post(url, {"name": "selected", "columns": ["city"]})
    run_pending_jobs()
    assert read_extra_columns(dataset, "default") == {}
    assert read_extra_columns(dataset, "selected") == {"city": ["جدة"]}


def test_api_releases_only_the_listed_extra_columns(dataset, create_api_client, run_pending_jobs):
    client = create_api_client("admin")
    url = f"/api/v1/datasets/{dataset.pk}/releases/"
    client.post(url, {"name": "default"}, content_type="application/json")
    client.post(url, {"name": "selected", "columns": ["city"]}, content_type="application/json")
    response = client.post(url, {"name": "invalid", "columns": ["town"]}, content_type="application/json")
    run_pending_jobs()
    assert read_extra_columns(dataset, "default") == {}
    assert read_extra_columns(dataset, "selected") == {"city": ["جدة"]}
    assert response.status_code == 400
    assert "Available columns: annotator_email, city" in response.text


def test_job_without_the_columns_parameter_releases_no_extra_column(dataset, admin, run_pending_jobs):
    admin.post(reverse("batches", args=[dataset.pk]), {"name": "1.0"})
    Job.objects.filter(task="release_dataset").update(
        params={"dataset_id": dataset.pk, "name": "1.0", "real_names": False}
    )
    run_pending_jobs()
    assert read_extra_columns(dataset, "1.0") == {}


def test_data_card_configs_contain_the_hash_of_the_data_files(demo_dataset, admin, run_pending_jobs):
    """Hugging Face's `datasets` keys its cache on `configs`."""
    admin.post(reverse("batches", args=[demo_dataset.pk]), {"name": "1.0"})
    run_pending_jobs()
    archive = open_release(demo_dataset, "1.0")
    expected_hash = hashlib.sha256(archive.read("data/train.parquet") + archive.read("data/test.parquet")).hexdigest()
    front_matter = archive.read("README.md").decode().split("---")[1]
    assert expected_hash in front_matter.partition("configs:")[2]

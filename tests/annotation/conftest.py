"""Fixtures that start campaigns and run the import and export commands."""

import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotation.models import Campaign
from arsa_site.management import base
from tests.annotation.samples import REVIEW_TEXTS, get_true_label


@pytest.fixture
def start_campaign(admin, create_dataset, run_pending_jobs):
    """Return a function that opens a campaign on `review_count` of `REVIEW_TEXTS`, imported with their true labels."""

    def start_campaign(clients, review_count=1, **form_overrides):
        rows = "".join(f"{text},{get_true_label(text)},5\n" for text in REVIEW_TEXTS[:review_count])
        dataset = create_dataset(f"text,label,stars\n{rows}")
        form = {
            "name": "Round",
            "labels": "neutral",
            "people": [client.user.pk for client in clients],
            "overlap": 1,
            "overlap_share": 100,
            "order": "random",
            "rule": "majority",
            "gold": 0,
        }
        response = admin.post(reverse("new_campaign", query={"dataset": dataset.pk}), form | form_overrides)
        assert response.status_code == 302
        run_pending_jobs()
        return Campaign.objects.get()

    return start_campaign


@pytest.fixture
def annotators(create_user_client):
    """Return the logged-in clients of three annotators, named first, second and third."""
    return [create_user_client("annotator", name=name) for name in ("first", "second", "third")]


@pytest.fixture
def run_command(db, tmp_path, monkeypatch):
    """Return a function that runs a command in this process, in `tmp_path`, and returns its stdout and stderr."""
    monkeypatch.setattr(base, "prepare_database", lambda: None)
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        output = io.StringIO()
        call_command(*map(str, arguments), stdout=output, stderr=output)
        return output.getvalue()

    return run_command


@pytest.fixture
def import_reviews(run_command, tmp_path):
    """Return a function that writes `content` to a file, imports it as the dataset R, and returns the output."""

    def import_reviews(content, *options, file_name="r.csv"):
        (tmp_path / file_name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return run_command("import_reviews", file_name, "--name", "R", *options)

    return import_reviews


@pytest.fixture
def export_reviews(run_command, tmp_path):
    """Return a function that exports the dataset `name` and returns its records.

    With the space-separated `columns`, each record is a string of those values, with "-" for a blank one.
    """

    def export_reviews(*options, name="R", columns=""):
        run_command("export_reviews", name, "-o", "out.jsonl", *options)
        records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
        if not columns:
            return records
        return [" ".join(record[column] or "-" for column in columns.split()) for record in records]

    return export_reviews

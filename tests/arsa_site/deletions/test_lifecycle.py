"""Deleting, restoring and purging a dataset or a lexicon, in a site that has every kind of object."""

import pytest
from django.apps import apps
from django.core.management import CommandError

from arsa_site.audit.models import Event
from arsa_site.deletions.models import Deletion
from lexicon.models import Lexicon
from tests.arsa_site.deletions.conftest import confirm_deletion
from tests.populated import PopulatedSite, send_request

# In a `PopulatedSite`, a path with one of these prefixes and an id refers to the target or to one of its dependents.
DEPENDENT_PATH_PREFIXES = {
    "dataset": ("datasets/", "campaigns/", "reviews/", "runs/", "models/", "panels/"),
    "lexicon": ("lexicons/", "runs/", "models/", "panels/"),
}
# The ids in these routes refer to an upload or a pretrained model, despite their prefixes.
INDEPENDENT_ROUTES = {"preview_reviews", "preview_labels", "preview_lexicon", "withdraw_pretrained"}
# These routes keep showing the name of a deleted object.
HISTORY_ROUTES = {"deletions", "audit", "jobs", "deletions_list", "audit_list", "jobs_list"}
EXPORT_COMMANDS = {"dataset": "export_reviews", "lexicon": "export_lexicon"}


def load_all_rows():
    """Return all rows of the apps that store user data, including soft-deleted rows, by model name."""
    models = [model for model in apps.get_models() if model._meta.app_label in ("annotation", "lexicon", "analysis")]
    return {model.__name__: list(model._base_manager.order_by("pk").values()) for model in models}


def list_storage_directories(settings):
    """Return the names of the storage directories that contain a file."""
    return {path.parent.name for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}


def is_dependent_endpoint(endpoint, kind):
    """Return whether the path of `endpoint` refers to the site's target of `kind`, or to one of its dependents."""
    if endpoint.name in INDEPENDENT_ROUTES or (kind, endpoint.name) == ("lexicon", "new_campaign"):
        return False
    path = endpoint.url.removeprefix("/api/v1").lstrip("/")
    return path.startswith(DEPENDENT_PATH_PREFIXES[kind]) and any(map(str.isdigit, path))


def iter_leaks(client, endpoints, kind, deleted_names):
    """Yield a description of each endpoint that still serves a deleted object, or shows one of `deleted_names`."""
    for endpoint in endpoints:
        if is_dependent_endpoint(endpoint, kind):
            for method in [endpoint.method] if endpoint.url.startswith("/api/") else ["get", "post"]:
                status = send_request(client, method, endpoint.url).status_code
                if status not in (403, 404, 405):
                    yield f"{method} {endpoint.name} returned {status}"
        elif endpoint.method == "get" and endpoint.name not in HISTORY_ROUTES:
            response = client.get(endpoint.url)
            if not response.streaming:
                yield from (f"{endpoint.name} shows {name}" for name in deleted_names if name in response.text)


@pytest.mark.parametrize("kind", ["dataset", "lexicon"])
def test_a_target_is_hidden_when_deleted_unchanged_when_restored_and_purged_with_its_files(
    db, run_pending_jobs, settings, run_command, kind
):
    site = PopulatedSite()
    client = site.create_client()
    target = site.dataset if kind == "dataset" else site.lexicon
    endpoints = site.list_web_endpoints() + site.list_api_endpoints()
    # The domain lexicon's generated name contains the names of both the dataset and the lexicon.
    Lexicon.objects.filter(pk=site.domain_lexicon.pk).update(name="Domain")
    dependent_name = site.campaign.name if kind == "dataset" else "Domain"
    deleted_names = [target.name, str(site.model), dependent_name]
    initial_rows = load_all_rows()
    assert list_storage_directories(settings) >= {"cache", "models", "releases"}

    confirmation_page = client.get(f"{target.get_absolute_url()}delete/")
    counts = {group.code: group.count for group in confirmation_page.context["dependents"]}
    assert (counts["models"], counts["runs"], counts["releases"]) == (1, 4, 2)
    assert dependent_name in confirmation_page.text
    assert "30 days" in confirmation_page.text
    client.post(f"{target.get_absolute_url()}delete/")
    assert load_all_rows() == initial_rows, "a POST without `confirm` must change nothing"

    confirm_deletion(client, target)
    assert list(iter_leaks(client, endpoints, kind, deleted_names)) == []
    with pytest.raises(CommandError, match=f"There is no {kind}"):
        run_command(EXPORT_COMMANDS[kind], target.name, "-o", "out.csv")

    client.post(f"/deletions/{Deletion.objects.latest('pk').pk}/restore/")
    assert load_all_rows() == initial_rows
    assert client.get(site.build_url("download_model")).status_code == 200

    confirm_deletion(client, target)
    client.post(f"/deletions/{Deletion.objects.latest('pk').pk}/remove/", {"confirm": ""})
    run_pending_jobs()
    final_rows = load_all_rows()
    if kind == "dataset":
        purged_models = ["Dataset", "Review", "Campaign", "Annotation", "ImportBatch", "Run", "Prediction", "Note"]
        assert final_rows["EntryVersion"] == initial_rows["EntryVersion"]
        assert list_storage_directories(settings) == {"uploads"}
    else:
        purged_models = ["Run", "SavedModel", "Proposal", "Release", "Comment"]
        assert final_rows["Annotation"] == initial_rows["Annotation"]
        assert list_storage_directories(settings) == {"uploads", "cache", "releases"}
        assert Lexicon._base_manager.count() == 3
        assert not Deletion.objects.exists()
    assert [name for name in purged_models if final_rows[name]] == []
    events = Event.objects.filter(subject=target.name).order_by("pk")
    assert [event.action for event in events] == ["delete", "restore", "delete", "remove"]

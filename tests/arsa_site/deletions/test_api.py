"""Deleting, restoring and purging through the API."""

from annotation.models import Review


def test_a_deletion_and_a_purge_return_a_preview_unless_confirmed(demo_dataset, create_api_client, run_pending_jobs):
    client = create_api_client("admin")
    dataset_path = f"datasets/{demo_dataset.pk}/"

    def delete_dataset():
        deletion = client.call_api("delete", f"{dataset_path}?confirm=true")
        return f"deletions/{deletion['id']}/"

    preview = client.call_api("delete", dataset_path, status=409)
    assert preview["dependents"].items() >= {"reviews": 300, "campaigns": 2}.items()
    deletion_path = delete_dataset()
    client.call_api("get", dataset_path, status=404)
    assert client.call_api("post", f"{deletion_path}restore/") == {"id": demo_dataset.pk, "name": demo_dataset.name}

    deletion_path = delete_dataset()
    client.call_api("delete", deletion_path, status=409)
    client.call_api("delete", f"{deletion_path}?confirm=true", status=202)
    run_pending_jobs()
    assert client.list_results("deletions/") == []
    assert not Review.objects.exists()

"""The REST API for campaigns and labelling."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Campaign, Review


def test_a_campaign_runs_from_import_to_adjudication_with_blind_annotators(create_api_client, run_pending_jobs):
    admin = create_api_client("admin")
    huda = create_api_client("annotator", name="huda")
    omar = create_api_client("annotator", name="omar")

    def import_reviews(expected_status):
        body = {"file": SimpleUploadedFile("r.csv", "text,label\nرائع,A\n".encode()), "labels": '{"A": "mixed"}'}
        return admin.call_api("post", "datasets/import/", body, status=expected_status, format="multipart")

    job = import_reviews(202)
    run_pending_jobs()
    assert "has already been imported" in import_reviews(400)["detail"]
    dataset_id = admin.call_api("get", f"jobs/{job['id']}/")["result"]["dataset"]
    campaign = {"dataset": dataset_id, "name": "C", "people": [huda.user.pk, omar.user.pk], "overlap": 2}
    admin.call_api("post", "campaigns/", campaign)
    run_pending_jobs()

    campaign_path = f"campaigns/{huda.list_results('campaigns/')[0]['id']}/"
    labels_path = f"{campaign_path}labels/"
    huda_step = huda.call_api("post", f"{labels_path}next/")
    omar_step = omar.call_api("post", f"{labels_path}next/")
    assert huda_step == {"assignment": huda_step["assignment"], "text": "رائع", "hint": None}
    omar.call_api("post", labels_path, {"assignment": huda_step["assignment"], "label": "negative"}, status=404)
    huda.call_api("post", labels_path, {"assignment": huda_step["assignment"], "label": "positive"})
    omar.call_api("post", labels_path, {"assignment": omar_step["assignment"], "label": "negative"})
    omar.call_api("post", f"{labels_path}undo/", {"assignment": huda_step["assignment"]}, status=404)
    assert [annotation["label"] for annotation in huda.list_results(labels_path)] == ["positive"]
    assert [annotation["annotator"] for annotation in admin.list_results(labels_path)] == ["huda", "omar"]
    create_api_client("annotator", name="outsider").call_api("get", labels_path, status=403)

    assert admin.call_api("get", f"{campaign_path}agreement/")["job"]
    run_pending_jobs()
    assert admin.call_api("get", f"{campaign_path}agreement/")["report"]["raw_agreement"] == 0
    admin.call_api("post", f"datasets/{dataset_id}/reviews/{Review.objects.get().pk}/adjudicate/", {"label": "neutral"})
    exported_review = json.loads(admin.call_api("get", f"datasets/{dataset_id}/export/?format=jsonl"))
    assert exported_review["label_source"] == "adjudicated"


def test_a_patch_changes_only_the_campaign_settings_in_its_body(demo_dataset, create_api_client):
    admin = create_api_client("admin")
    huda = create_api_client("annotator", name="huda")
    campaign_path = f"campaigns/{Campaign.objects.get(open_to_all=True).pk}/"
    original = admin.call_api("get", campaign_path)
    admin.call_api("patch", campaign_path, {"people": [admin.user.pk]}, status=400)  # not an annotator
    assert admin.call_api("patch", campaign_path, {"people": [huda.user.pk]}) == original
    changes = {"guidelines": "Be brief.", "open_to_all": False}
    assert admin.call_api("patch", campaign_path, changes) == original | changes
    expected_member = {"name": "huda", "person": huda.user.pk, "is_active": True, "done": 0}
    assert admin.list_results(f"{campaign_path}members/") == [expected_member]

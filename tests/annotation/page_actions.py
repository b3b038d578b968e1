"""Send the requests that the labelling and import pages send."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse


def submit_label_step(client, campaign, task=None, action="", label_name="", **values):
    """Post `action`, or the label `label_name`, for `task`. Return the next task, or the status code of an error.

    Without an action or a label, this only requests the current task.
    """
    if label_name:
        action = "label"
        values["label"] = campaign.scheme.labels.get(name=label_name).pk
    data = {"action": action, "assignment": task["assignment"] if task else ""} | values
    response = client.post(reverse("label_step", args=[campaign.pk]), data)
    return response.json() if response.status_code == 200 else response.status_code


def label_next_review(client, campaign, label_name):
    """Lease a review, label it `label_name`, and return the next task."""
    return submit_label_step(client, campaign, submit_label_step(client, campaign), label_name=label_name)


def upload_reviews(client, content, file_name="r.csv"):
    """Upload the bytes `content`, and return the response of the preview page."""
    return client.post("/datasets/import/", {"file": SimpleUploadedFile(file_name, content)}, follow=True)


def submit_import(client, preview, **data):
    """Submit the form of the `preview` response with its inferred columns, overridden by `data`."""
    columns = {role: index for role, index in preview.context["columns"].initial.items() if index is not None}
    preview_url, _status = preview.redirect_chain[-1]
    return client.post(preview_url, {"start": "", "name": "Reviews", **columns, **data})


def submit_label_import(client, content, **data):
    """Upload the bytes `content` as a label file, and start its import with the form `data`."""
    preview_url = client.post(reverse("upload_labels"), {"file": SimpleUploadedFile("labels.csv", content)}).url
    client.post(preview_url, {"name": "From a file", "rule": "majority"} | data)

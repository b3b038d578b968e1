"""Helpers and fixtures for the tests of soft deletion."""

from tests.annotation.conftest import run_command  # noqa: F401

REVIEWS_CSV = "text,label\nرائع,pos\nسيء,neg\n"


def confirm_deletion(client, target):
    """Submit the confirmation form that soft-deletes the dataset or lexicon `target`, and return the final page."""
    return client.post(f"{target.get_absolute_url()}delete/", {"confirm": ""}, follow=True)

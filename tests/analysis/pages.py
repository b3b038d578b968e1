"""Requests to the analysis pages that several test modules make."""

from django.urls import reverse

from lexicon.entries import compute_entry_key
from lexicon.services import revisions

POSITIVE_ENTRY_KEY = compute_entry_key("sentiment", "ممتاز")


def post_entry_edit(client, lexicon, query, *, save=False, **values):
    """Post an edit that sets the score of the entry POSITIVE_ENTRY_KEY to -5. It is a preview unless `save` is true."""
    entry = revisions.load_current_snapshot(lexicon).entries[POSITIVE_ENTRY_KEY]
    data = {"term": entry.term, "pos": entry.pos, "version": entry.version, "score": -5, "target": lexicon.pk} | values
    return client.post(f"{reverse('editor')}?{query}&key={POSITIVE_ENTRY_KEY}{'&save=1' if save else ''}", data)


def get_explorer_context(client, run, **filters):
    """Return the template context of the error explorer of `run`, with `filters` as the query."""
    return client.get(reverse("predictions", args=[run.pk]), filters).context


def read_download(response):
    return b"".join(response.streaming_content)

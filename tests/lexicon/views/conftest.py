"""A small lexicon, and the requests that several view tests send."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from lexicon.entries import Entry, Form
from lexicon.models import Lexicon

BEST = Entry(
    "best",
    "أفضل",
    4,
    pos="elative",
    dialect="msa",
    forms=(Form("أحسن", confirmed=False), Form("خير مثال", confirmed=False)),
)
POOR = Entry("poor", "رديء", -3, pos="adjective", dialect="gulf")
PALE = Entry("pale", "باهت", 0, pos="adjective")
SYMBOLIC_FORMS = tuple(map(Form, [";)", "-_-", "+1", "حلو، بس", "a|b", "`x`", "حلو...", "=)", "لطيف"]))


@pytest.fixture
def lexicon(make_lexicon):
    """A lexicon with BEST, POOR and PALE, at revision 2. The zero score of PALE raises its only flag."""
    return make_lexicon(BEST, POOR, PALE)


def build_entry_data(entry, **changes):
    """Return the POST data of an edit form that was rendered for `entry`, with `changes`."""
    data = {"term": entry.term, "score": entry.score, "pos": entry.pos, "dialect": entry.dialect}
    return data | {"version": entry.version} | changes


def post_row_edit(client, lexicon, entry, **changes):
    """Submit `changes` to `entry` through the inline form of the entry table."""
    return client.post(reverse("entry_row", args=[lexicon.pk, entry.key]), build_entry_data(entry, **changes))


def post_and_confirm(client, url, data=None):
    """Post `data` to `url`, and then submit the confirmation page that it returns."""
    data = data or {}
    confirmation_page = client.post(url, data)
    return client.post(url, data | {"seen": confirmation_page.context["edits_hash"]})


def upload_csv(client, content, into=None):
    """Upload `content` as a lexicon file, optionally for the lexicon `into`, and return the preview page."""
    url = reverse("upload_lexicon", query={"into": into.pk} if into else None)
    return client.post(url, {"file": SimpleUploadedFile("w.csv", content.encode())}, follow=True)


def submit_preview(client, preview_page, **data):
    """Start the import that `preview_page` displays, with its inferred columns."""
    preview_url, _status = preview_page.redirect_chain[-1]
    return client.post(preview_url, {"start": "", **preview_page.context["columns"].columns, **data})


def start_new_lexicon_import(client, content, name):
    """Enqueue the import of `content` as a child of the base lexicon, and return the redirect to the job."""
    base_lexicon = Lexicon.objects.get(builtin="base")
    return submit_preview(client, upload_csv(client, content), name=name, parent=base_lexicon.pk)

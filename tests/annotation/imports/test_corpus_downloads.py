"""Tests of downloading public corpora, against a local HTTP server."""

import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from annotation.imports.corpora import CORPORA, CorpusFile
from annotation.models import Dataset
from arsa_site.config import home
from arsa_site.jobs.models import Job
from lexicon.models import Lexicon


@pytest.fixture
def served_path(tmp_path, settings, monkeypatch):
    """Serve a two-row replacement for ASTD from a local mirror, and return the path of its file."""
    content = "رائع\tPOS\nسيء\tNEG\n".encode()
    corpus_file = CorpusFile("data/Tweets.txt", len(content), hashlib.sha256(content).hexdigest())
    corpus = replace(CORPORA["astd"], files=[corpus_file])
    monkeypatch.setitem(CORPORA, "astd", corpus)
    monkeypatch.setattr(home, "HOME", tmp_path / "home")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    mirror_directory = tmp_path / "site"
    path = mirror_directory / corpus.repository / corpus.commit / corpus_file.path
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mirror_directory)) as server:
        settings.ARSA_CORPUS_MIRROR = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield path
        server.shutdown()


def test_download_requires_accepting_the_terms_and_is_not_repeated(run_command, served_path, export_reviews):
    with pytest.raises(CommandError, match="--yes"):
        run_command("fetch_corpus", "astd")
    assert "Terms: GPL-2.0" in run_command("fetch_corpus", "astd", "--yes")
    served_path.unlink()
    run_command("fetch_corpus", "astd", "--yes")
    assert export_reviews(name="ASTD", columns="text label") == ["رائع positive", "سيء negative"]


def test_download_with_a_different_checksum_is_not_saved(run_command, served_path, tmp_path):
    served_path.write_text("غيره\tPOS\n")
    with pytest.raises(CommandError, match="checksum"):
        run_command("fetch_corpus", "astd", "--yes", "--folder", "all")
    assert not list((tmp_path / "all/astd").iterdir())


def test_page_reports_a_failed_download_and_accepts_an_uploaded_copy(admin, run_pending_jobs, served_path):
    uploaded_copy = SimpleUploadedFile("any name.txt", served_path.read_bytes())
    served_path.unlink()
    admin.post(reverse("corpora"), {"code": "astd"})
    assert not Job.objects.exists()
    job_url = admin.post(reverse("corpora"), {"code": "astd", "accept": "on"}).url
    run_pending_jobs()
    assert "could not be downloaded" in admin.get(job_url).text
    admin.post(reverse("corpora"), {"code": "astd", "accept": "on", "files": uploaded_copy})
    run_pending_jobs()
    assert Dataset.objects.values_list("name", "review_count", "terms").get() == ("ASTD", 2, "GPL-2.0")


@pytest.mark.usefixtures("served_path")  # a checksum mismatch must fall back to the local mirror, not the network
def test_pinned_checksums_match_the_published_files(run_command, corpora_directory):
    for code in ("elsahar", "yafoz", "arsarcasm-v2"):
        run_command("fetch_corpus", code, "--yes", "--file", corpora_directory / code, "--folder", "all")
    run_command("fetch_corpus", "masc", "--yes", "--file", corpora_directory / "masc/MASC Corpus.zip")
    assert list(Dataset.objects.order_by("pk").values_list("review_count", flat=True)) == [6_733, 1_204, 1_204]
    assert Lexicon.objects.get(name="Arabic Senti-Lexicon").change_sets.get().edit_count == 3_948

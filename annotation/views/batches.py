"""The pages of a dataset's imports and releases, and of the public corpora."""

from typing import NamedTuple

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from annotation.exports import releases
from annotation.forms.imports import CorpusForm
from annotation.forms.reviews import ReleaseForm
from annotation.imports import bad_rows, corpus_downloads
from annotation.imports.corpora import CORPORA, Corpus
from annotation.imports.undo import get_undo_error, undo_batch
from annotation.models import Dataset, DatasetRelease, ImportBatch
from annotation.views.datasets import get_dataset_or_404
from arsa_site.accounts.access import Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.uploads import services as uploads
from arsa_site.web.downloads import build_file_response, build_table_response
from arsa_site.web.shortcuts import get_first_error
from arsa_site.web.template_filters import render_message
from lexicon.models import Lexicon


class CorpusCard(NamedTuple):
    """A public corpus, with its datasets and lexicons that are already imported."""

    code: str
    corpus: Corpus
    datasets: list[Dataset]
    lexicons: list[Lexicon]

    @property
    def is_imported(self) -> bool:
        """Whether all of the corpus's datasets and lexicons are imported."""
        expected_count = len(self.corpus.dataset_files) + len(self.corpus.lexicon_files)
        return len(self.datasets) + len(self.lexicons) == expected_count


def _get_batch_or_404(pk: int) -> ImportBatch:
    """Return the published import batch `pk` of a dataset that is not deleted, or raise Http404."""
    return get_object_or_404(ImportBatch, pk=pk, is_ready=True, dataset__deletion=None)


@allow_roles(Role.ADMIN)
def list_batches(request: Request, pk: int) -> HttpResponse:
    """List the imports and releases of the dataset `pk`. On POST, start a release."""
    dataset = get_dataset_or_404(pk)
    form = ReleaseForm(request.POST or None, dataset)
    if form.is_valid():
        try:
            return redirect(releases.start_release(dataset=dataset, owner=request.user, **form.cleaned_data))
        except InputError as error:
            form.add_error("name", render_message(error.message))
    batches = list(
        dataset.import_batches.filter(is_ready=True).select_related("owner", "campaign").defer("report").order_by("-pk")
    )
    context = {
        "dataset": dataset,
        "batches": batches,
        "undo_error": get_undo_error(batches[0]) if batches else None,
        "releases": dataset.releases.select_related("author").order_by("-pk"),
        "form": form,
    }
    return render(request, "annotation/batches.html", context)


@allow_roles(Role.ADMIN)
@require_POST
def undo_import(request: Request, pk: int) -> HttpResponse:
    """Undo the import batch `pk` and redirect to the job, or report why it cannot be undone."""
    batch = _get_batch_or_404(pk)
    try:
        return redirect(undo_batch(batch=batch, actor=request.user))
    except InputError as error:
        messages.error(request, render_message(error.message))
        return redirect("batches", batch.dataset_id)


@allow_roles(Role.ADMIN)
def download_skipped_rows(request: Request, pk: int) -> HttpResponseBase:
    """Return the rows that the import batch `pk` skipped, as a CSV file."""
    batch = _get_batch_or_404(pk)
    rows = bad_rows.iter_report_rows(batch.report, gettext)
    return build_table_response(f"{batch} skipped", "csv", bad_rows.REPORT_COLUMNS, rows)


@allow_roles(Role.ADMIN)
def download_release(request: Request, pk: int) -> HttpResponseBase:
    """Return the ZIP archive of the dataset release `pk`."""
    release = get_object_or_404(DatasetRelease, pk=pk, dataset__deletion=None)
    return build_file_response(f"{release.dataset} {release}.zip", release.file)


@allow_roles(Role.ADMIN)
def list_corpora(request: Request) -> HttpResponse:
    """List the public corpora. On POST, start importing one, from its repository or from uploaded copies."""
    form = CorpusForm(request.POST or None)
    if form.is_valid():
        uploaded_files = [
            uploads.store_upload(file=file, owner=request.user) for file in request.FILES.getlist("files")
        ]
        job = corpus_downloads.start_corpus_fetch(
            code=form.cleaned_data["code"], uploaded_files=uploaded_files, owner=request.user
        )
        return redirect(job)
    if form.errors:
        messages.error(request, get_first_error(form))
    cards = [
        CorpusCard(
            code,
            corpus,
            datasets=list(Dataset.objects.filter_ready().filter(name__in=corpus.dataset_files)),
            lexicons=list(Lexicon.objects.filter_ready().filter(name__in=corpus.lexicon_files)),
        )
        for code, corpus in CORPORA.items()
    ]
    return render(request, "annotation/corpora.html", {"cards": cards})

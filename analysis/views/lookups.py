"""Resolving the run or scoring context that a URL identifies, and encoding a scoring context as a query string."""

from dataclasses import replace
from urllib.parse import urlencode

from django.http import Http404
from django.shortcuts import get_object_or_404

from analysis.context import ScoringContext, load_presets
from analysis.models import Run
from annotation.models import Dataset
from arsa_site.accounts.access import Request
from arsa_site.web.shortcuts import get_int_param
from lexicon.models import Lexicon
from lexicon.services.builtin_lexicons import get_default_lexicon


def get_run_or_404(pk: int | None, *, with_report: bool = False) -> Run:
    """Return the finished run `pk`. Its large `report` field is deferred unless `with_report` is true."""
    runs = Run.objects.filter_finished().select_related("dataset", "lexicon")
    return get_object_or_404(runs if with_report else runs.defer("report"), pk=pk)


def resolve_scoring_context(request: Request, dataset: Dataset | None = None) -> ScoringContext:
    """Return the context that the query parameters `run`, `dataset`, `lexicon` and `preset` identify.

    The argument `dataset` overrides the parameter. A user who may not view labels gets a context without a dataset.
    The domain lexicon is applied if the query has `domain` or no `lexicon`. Raise Http404 for an unknown id or preset.
    """
    run_id = get_int_param(request.GET, "run")
    dataset_id = get_int_param(request.GET, "dataset")
    lexicon_id = get_int_param(request.GET, "lexicon")
    lexicon = get_object_or_404(Lexicon.objects.filter_ready(), pk=lexicon_id) if lexicon_id else None
    if not request.user.can_view_labels or not (run_id or dataset or dataset_id):
        scoring_context = ScoringContext(None, get_default_lexicon())
    elif run_id:
        runs = Run.objects.filter_for_listing()
        run = get_object_or_404(runs.filter(dataset=dataset) if dataset else runs, pk=run_id)
        scoring_context = ScoringContext.from_run(run)
    else:
        dataset = dataset or get_object_or_404(Dataset.objects.filter_ready(), pk=dataset_id)
        scoring_context = ScoringContext.from_dataset(dataset, lexicon)

    if preset_name := request.GET.get("preset"):
        presets = load_presets()
        if preset_name not in presets:
            raise Http404
        scoring_context = replace(scoring_context, preset=presets[preset_name])
    if lexicon:
        scoring_context = replace(scoring_context, lexicon=lexicon)
    if not lexicon or "domain" in request.GET:
        scoring_context = scoring_context.apply_domain_lexicon()
    return scoring_context


def require_dataset_context(request: Request) -> ScoringContext:
    """Return the context that the query identifies. Raise Http404 if it has no dataset."""
    scoring_context = resolve_scoring_context(request)
    if scoring_context.dataset is None:
        raise Http404
    return scoring_context


def build_context_query(request: Request, scoring_context: ScoringContext) -> str:
    """Return the query string with which another URL resolves to `scoring_context`, the context of `request`."""
    query: dict[str, str | int] = {
        name: request.GET[name] for name in ("lexicon", "preset", "domain") if request.GET.get(name)
    }
    if scoring_context.run:
        query["run"] = scoring_context.run.pk
    elif scoring_context.dataset:
        query["dataset"] = scoring_context.dataset.pk
    return urlencode(query)

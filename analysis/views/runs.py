"""The pages that list runs, start one, and monitor a resumable one."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.context import ScoringContext
from analysis.engine.methods import DEFAULT_METHOD, METHODS
from analysis.engine.papers.recipes import RECIPES
from analysis.forms.runs import RunForm, SourceForm
from analysis.models import Run
from analysis.runs import execution
from analysis.views.lookups import get_run_or_404
from analysis.views.results import build_leaderboard_context
from annotation.models import Dataset
from annotation.views.datasets import get_dataset_or_404
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.jobs import services as jobs
from arsa_site.jobs.models import Job
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import get_int_param, redirect_full_page
from arsa_site.web.template_filters import render_message
from lexicon.services.builtin_lexicons import get_default_lexicon


@allow_roles(*ANALYST_ROLES)
def list_runs(request: Request) -> HttpResponse:
    """List the finished runs, and the unfinished resumable runs that the user may monitor."""
    unfinished_runs = Run.objects.filter_unfinished(request.user).select_related("dataset", "job")
    context = {
        "page": get_page(request, Run.objects.filter_for_listing()),
        "unfinished_runs": unfinished_runs.defer("report", "checkpoint"),
    }
    return render(request, "analysis/runs.html", context)


@allow_roles(*ANALYST_ROLES)
def list_dataset_runs(request: Request, pk: int) -> HttpResponse:
    dataset = get_dataset_or_404(pk)
    page = get_page(request, dataset.runs.filter_finished().select_related("lexicon").defer("report"))
    return render(request, "analysis/dataset_runs.html", {"dataset": dataset, "page": page})


def _build_initial_values(request: Request) -> dict[str, Any]:
    """Return the run form's initial values from the query, with a default method and the dataset's lexicon."""
    dataset = Dataset.objects.filter_ready().filter(pk=get_int_param(request.GET, "dataset") or 0).first()
    lexicon = ScoringContext.from_dataset(dataset).apply_domain_lexicon().lexicon if dataset else get_default_lexicon()
    query_values = {name: values if len(values) > 1 else values[0] for name, values in request.GET.lists()}
    return {"lexicon": lexicon.pk, "method": DEFAULT_METHOD} | query_values


def _redirect_to_progress(job: Job) -> HttpResponse:
    """Redirect to the progress page of the job's run if that is resumable, and otherwise to the job's page."""
    run = Run.objects.filter(job=job).first()
    return redirect(run if run and run.can_resume else job)


@allow_roles(*ANALYST_ROLES)
def create_run(request: Request) -> HttpResponse:
    """Show the run form, and start a run from a valid POST.

    A POST with `recipe` and no `method` takes every input except the dataset and the lexicon from that recipe.
    """
    if not Dataset.objects.filter_ready().exists():
        return redirect("datasets")  # that page explains how to add a dataset
    data: Any = request.POST or None
    if data and "method" not in data and (recipe := RECIPES.get(data.get("recipe"))):
        recipe_inputs = {"method": recipe.method, "preset": recipe.preset, "seed": 0}
        data = METHODS[recipe.method].resolve_settings(recipe.settings) | recipe_inputs | data.dict()
    form = RunForm(data, initial=_build_initial_values(request))
    if form.is_valid():
        try:
            return _redirect_to_progress(execution.start_run(**form.get_run_arguments(), owner=request.user))
        except InputError as error:
            form.add_error(None, render_message(error.message))
    method_groups = [
        (title, [method for method in METHODS.values() if method.is_trained == is_trained])
        for title, is_trained in ((_("Trained on labels"), True), (_("Lexicon-based"), False))
    ]
    methods_with_split = " ".join(name for name, method in METHODS.items() if method.needs_labels)
    context = {"form": form, "method_groups": method_groups, "methods_with_split": methods_with_split}
    return render(request, "analysis/new_run.html", context)


@allow_roles(*ANALYST_ROLES)
def list_recipes(request: Request) -> HttpResponse:
    """List the recipes, with a form that selects the dataset and lexicon to run one on."""
    context = {"form": SourceForm(initial=_build_initial_values(request)), "recipes": RECIPES.values()}
    return render(request, "analysis/recipes.html", context)


@allow_roles(*ANALYST_ROLES)
@require_POST
def repeat_run(request: Request, pk: int) -> HttpResponse:
    """Start a new run with the settings and lexicon revisions of the run `pk`."""
    return _redirect_to_progress(execution.repeat_run(run=get_run_or_404(pk), owner=request.user))


@allow_roles(*ANALYST_ROLES)
def show_run_progress(request: Request, pk: int) -> HttpResponse:
    """Show the partial results of a resumable run, or redirect to the result page if it has finished.

    A POST with `resume`, `cancel` or `discard` performs that action. Only a stopped run can be discarded.
    """
    run = get_object_or_404(Run.objects.filter_unfinished(request.user) | Run.objects.filter_finished(), pk=pk)
    if run.finished:
        return redirect_full_page(request, run.get_absolute_url())
    active_job = run.job if run.job and run.job.is_active else None
    if request.method == "POST":
        if "resume" in request.POST:
            execution.resume_run(run=run, actor=request.user)
        elif "cancel" in request.POST and active_job:
            jobs.cancel_job(active_job)
        elif "discard" in request.POST and not active_job:
            run.delete()
            return redirect("runs")
        return redirect(run)
    if request.htmx and not active_job:  # the job stopped during polling
        return redirect_full_page(request, run.get_absolute_url())
    template = "analysis/run_progress.html#progress" if request.htmx else "analysis/run_progress.html"
    return render(request, template, {"run": run, "job": active_job} | build_leaderboard_context(run))

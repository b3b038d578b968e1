"""The pages that save a run's model, apply it to a text or a dataset, and download or delete it."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.corpus import get_corpus
from analysis.engine.explanation.token_weights import build_token_attribution
from analysis.forms.models import ApplyModelForm, TextForm
from analysis.model_registry import saved_models
from analysis.models import SavedModel
from analysis.runs import execution
from analysis.views.lookups import get_run_or_404
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.downloads import build_download_response
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import get_first_error
from arsa_site.web.template_filters import render_message


@allow_roles(*ANALYST_ROLES)
def list_saved_models(request: Request) -> HttpResponse:
    models = (
        SavedModel.objects.select_related("run__dataset", "run__training_dataset").defer("run__report").order_by("-pk")
    )
    return render(request, "analysis/models.html", {"page": get_page(request, models)})


@allow_roles(*ANALYST_ROLES)
@require_POST
def save_model(request: Request, pk: int) -> HttpResponse:
    """Start the job that saves the model of the run `pk`. Raise Http404 if the run has no model."""
    run = get_run_or_404(pk, with_report=True)
    if "model" not in run.report:
        raise Http404
    return redirect(saved_models.start_saving_model(run=run, owner=request.user))


def _build_prediction_context(model: SavedModel, text: str) -> dict[str, Any]:
    """Return the template context with the class probabilities and token weights of `text`, or with an error."""
    try:
        [(probabilities, weights)] = saved_models.load_saved_model(model).iter_predictions([text], explain=True)
    except InputError as error:
        return {"error": error.message}
    ranking = sorted(zip(model.classes, probabilities.tolist(), strict=True), key=lambda pair: -pair[1])
    ranked_classes = [name for name, _probability in ranking]
    sign_by_label = get_corpus(model.run.training_dataset or model.run.dataset).sign_by_label
    return {
        "probabilities": ranking,
        "token_attribution": build_token_attribution(text, weights, ranked_classes, sign_by_label),
    }


@allow_roles(*ANALYST_ROLES)
def show_saved_model(request: Request, pk: int) -> HttpResponse:
    """Show a saved model, with its prediction for any posted `text`."""
    model = get_object_or_404(SavedModel, pk=pk)
    form = TextForm(request.POST or None)
    context = {"model": model, "form": form, "apply_form": ApplyModelForm()}
    if form.is_valid() and form.cleaned_data["text"].strip():
        context |= _build_prediction_context(model, form.cleaned_data["text"])
    return render(request, "analysis/model.html#prediction" if request.htmx else "analysis/model.html", context)


@allow_roles(*ANALYST_ROLES)
@require_POST
def apply_model(request: Request, pk: int) -> HttpResponse:
    """Start a run that predicts the posted `dataset` with the saved model `pk`."""
    model = get_object_or_404(SavedModel, pk=pk)
    form = ApplyModelForm(request.POST)
    if form.is_valid():
        return redirect(execution.apply_model(model=model, dataset=form.cleaned_data["dataset"], owner=request.user))
    messages.error(request, get_first_error(form))
    return redirect(model)


@allow_roles(*ANALYST_ROLES)
def download_model(request: Request, pk: int) -> HttpResponseBase:
    """Download a saved model as an `.arsa-model` file, or redirect to its page with an error message."""
    model = get_object_or_404(SavedModel, pk=pk)
    try:
        model_file = saved_models.export_model_file(model)
    except InputError as error:
        messages.error(request, render_message(error.message))
        return redirect(model)
    return build_download_response(model_file.name, iter([model_file.content]))


@allow_roles(Role.ADMIN, Role.RESEARCHER)
@require_POST
def delete_model(request: Request, pk: int) -> HttpResponse:
    saved_models.delete_saved_model(model=get_object_or_404(SavedModel, pk=pk), actor=request.user)
    return redirect("models")

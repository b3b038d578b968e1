"""The page for the allowlist of pretrained models, which analysts can view and admins can change."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.engine.neural import extra
from analysis.forms.models import PretrainedModelForm
from analysis.model_registry import pretrained_models
from analysis.models import PretrainedModel
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.template_filters import render_message


def _render_page(request: Request, form: PretrainedModelForm) -> HttpResponse:
    """Render the allowed models, the suggested models that are not allowed yet, and `form`."""
    models = list(PretrainedModel.objects.select_related("owner"))
    allowed_names = {model.name for model in models}
    context = {
        "models": models,
        "form": form,
        "recommended_models": [
            (name, description)
            for name, description in pretrained_models.SUGGESTED_MODELS.items()
            if name not in allowed_names
        ],
        "command": extra.get_install_command(),
    }
    return render(request, "analysis/pretrained_models.html", context)


@allow_roles(*ANALYST_ROLES)
def list_pretrained_models(request: Request) -> HttpResponse:
    return _render_page(request, PretrainedModelForm())


@allow_roles(Role.ADMIN)
@require_POST
def allow_model(request: Request) -> HttpResponse:
    """Start the job that downloads and allows the submitted model, and redirect to that job."""
    form = PretrainedModelForm(request.POST)
    if form.is_valid():
        try:
            return redirect(pretrained_models.start_model_download(name=form.cleaned_data["name"], owner=request.user))
        except InputError as error:
            form.add_error("name", render_message(error.message))
    return _render_page(request, form)


@allow_roles(Role.ADMIN)
@require_POST
def remove_model(request: Request, pk: int) -> HttpResponse:
    """Remove a pretrained model from the allowlist."""
    pretrained_models.remove_pretrained_model(model=get_object_or_404(PretrainedModel, pk=pk))
    return redirect("pretrained_models")

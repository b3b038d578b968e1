"""The pages that list, create, download and delete scoring presets."""

import orjson
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.context import load_presets
from analysis.engine.presets import STANDARD, Rule, Stemmer
from analysis.forms.presets import PresetForm
from analysis.models import SavedPreset
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.audit import log
from arsa_site.audit.models import Action
from arsa_site.web.downloads import build_download_response


@allow_roles(*ANALYST_ROLES)
def list_presets(request: Request) -> HttpResponse:
    """Show a table of the stemmer and rules of every preset."""
    presets = load_presets().values()
    context = {
        "presets": [(preset, Stemmer(preset.stemmer)) for preset in presets],
        "rules": [(rule, [rule in preset.rules for preset in presets]) for rule in Rule],
        "saved_presets": SavedPreset.objects.order_by("name"),
    }
    return render(request, "analysis/presets.html", context)


@allow_roles(Role.RESEARCHER)
def create_preset(request: Request) -> HttpResponse:
    """Create a preset that starts as a copy of the preset `from` in the query, or of the standard preset."""
    base_preset = load_presets().get(request.GET.get("from", ""), STANDARD)
    form = PresetForm(request.POST or None, base_preset, instance=SavedPreset(owner=request.user))
    if form.is_valid():
        form.save()
        return redirect("presets")
    return render(request, "analysis/new_preset.html", {"form": form, "base_preset": base_preset})


@allow_roles(*ANALYST_ROLES)
def download_preset(request: Request, pk: int) -> HttpResponseBase:
    """Download a saved preset as a JSON file, which the commands accept as --preset."""
    preset = get_object_or_404(SavedPreset, pk=pk).preset
    content = orjson.dumps(preset.as_json(), option=orjson.OPT_INDENT_2)
    return build_download_response(f"{preset.name}.json", iter([content]))


@allow_roles(Role.RESEARCHER)
@require_POST
def delete_preset(request: Request, pk: int) -> HttpResponse:
    """Delete a saved preset. Its runs are unaffected, because each stores a copy."""
    preset = get_object_or_404(SavedPreset, pk=pk)
    log.record_event(Action.REMOVE, preset, actor=request.user)
    preset.delete()
    return redirect("presets")

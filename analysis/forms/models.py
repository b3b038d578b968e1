"""The forms that apply a saved model and allow a pretrained model."""

from pathlib import Path

from django import forms
from django.utils.translation import gettext_lazy as _

from analysis.engine.neural import hub
from analysis.forms.runs import build_dataset_field
from analysis.forms.scoring import build_text_field
from analysis.models import PretrainedModel
from arsa_site.core.messages import Message
from arsa_site.web.template_filters import render_message


class ApplyModelForm(forms.Form):
    """The dataset to predict with a saved model."""

    dataset = build_dataset_field(_("Dataset"), empty_label=None)


class TextForm(forms.Form):
    """The text to predict with a saved model."""

    text = build_text_field()


class PretrainedModelForm(forms.Form):
    """The pretrained model to allow."""

    name = forms.CharField(
        label=_("Hugging Face model name or directory"),
        help_text=_(
            "For example, owner/model or owner/model@commit. A directory must be an absolute path that exists "
            "on every worker."
        ),
        max_length=hub.MAX_NAME_LENGTH,
        widget=forms.TextInput({"dir": "ltr", "autocapitalize": "off", "spellcheck": "false"}),
    )

    def clean_name(self) -> str:
        """Return the name with any version, and without a Hugging Face URL prefix. It must not be allowed already."""
        versioned_name = self.cleaned_data["name"].removeprefix("https://huggingface.co/")
        name, _version = hub.split_versioned_name(versioned_name)
        if not hub.is_hub_name(name) and not Path(name).is_absolute():
            raise forms.ValidationError(render_message(Message(hub.INVALID_NAME_MESSAGE, {"name": name})))
        if PretrainedModel.objects.filter(name=name).exists():
            raise forms.ValidationError(_("This model is already allowed. To change its version, remove it first."))
        return versioned_name

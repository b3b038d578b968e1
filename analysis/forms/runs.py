"""The forms that start a run. The fields for settings are generated from the registry of methods."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, override

import numpy as np
from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from analysis.corpus import get_corpus
from analysis.engine.methods import METHODS, SETTINGS, Method
from analysis.engine.neural import extra
from analysis.engine.neural.label_mapping import build_label_mapping, get_class_polarities
from analysis.engine.papers.recipes import RECIPES
from analysis.engine.settings import FOLDS, MODEL_LABELS, MODEL_SETTINGS, PRETRAINED, TEST_SHARE, VALIDATION, Setting
from analysis.forms.scoring import ScoringForm
from analysis.model_registry.pretrained_models import list_allowed_models
from analysis.models import MAX_SEED, PredefinedSplit, PretrainedModel
from analysis.templatetags.breakdowns import format_class_name
from annotation.models import Dataset, Label
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop
from arsa_site.web.template_filters import render_message

# Each setting of the split, with the space-separated values of `validation` or `method` that it applies to.
_CHOICES_BY_SPLIT_SETTING = {FOLDS: "folds fff", TEST_SHARE: "holdout fff"}
_LABELS_EXAMPLE = "\u2066LABEL_0=negative, LABEL_1=positive\u2069"  # isolated as left-to-right text
_MAX_DISPLAYED_MODEL_LABELS = 7


class ConditionalField(NamedTuple):
    """A setting's field, with the conditions under which the page displays it."""

    field: forms.BoundField
    method_names: str  # the methods that have the setting, separated by spaces
    required_choices: str  # if not empty, one of these space-separated choices must be selected too


def build_dataset_field(label: Any, **options: Any) -> forms.ModelChoiceField:
    """Return a field that selects a ready dataset, newest first."""
    return forms.ModelChoiceField(Dataset.objects.filter_ready().order_by("-pk"), label=label, **options)


def _build_setting_field(setting: Setting) -> forms.Field:
    """Return the optional form field that suits the type of `setting`."""
    options: dict[str, Any] = {"label": _(setting.label), "initial": setting.default, "required": False}
    if isinstance(setting.default, bool):
        boolean_choices = [(True, _("Yes")), (False, _("No"))]
        return forms.TypedChoiceField(choices=boolean_choices, coerce=lambda value: value == "True", **options)
    if setting in MODEL_SETTINGS:
        # Not a ChoiceField: the choices come from the database, and are validated only if the method has the setting.
        return forms.CharField(widget=forms.Select({"dir": "ltr", "translate": "no"}), max_length=400, **options)
    if setting.is_text:
        template = _("Required only if the model’s labels do not match the class names. For example: %(example)s")
        help_text = template % {"example": _LABELS_EXAMPLE}
        return forms.CharField(
            widget=forms.TextInput({"dir": "auto"}), max_length=1_000, help_text=help_text, **options
        )
    if not setting.choices:
        assert setting.bounds
        min_value, max_value = setting.bounds
        return forms.IntegerField(min_value=min_value, max_value=max_value, **options)
    # An upper-case value is a code from a paper, such as FS1, and is displayed before its description.
    choices: list[Any] = [
        (value, format_lazy("{}: {}", value, _(label)) if value.isupper() else _(label))
        for value, label in setting.choices.items()
    ]
    if setting.is_multiple_choice:
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **options)
    if setting == VALIDATION:
        choices += PredefinedSplit.choices
    return forms.ChoiceField(choices=choices, **options)


def _format_model_choice(model: PretrainedModel, setting: Setting) -> str:
    """Return the name of `model`, followed by its first labels if `setting` uses it as a classifier."""
    if setting == PRETRAINED:
        return f"{model} ({', '.join(model.labels[:_MAX_DISPLAYED_MODEL_LABELS])})"
    return str(model)


class SourceForm(ScoringForm):
    """The dataset, lexicon and preset of a run."""

    dataset = build_dataset_field(_("Dataset"), empty_label=None)


class RunForm(SourceForm):
    """All inputs of a run. It has a field for every setting of every method, and a run ignores those it lacks."""

    method = forms.ChoiceField(choices=[(name, name) for name in METHODS])
    recipe = forms.ChoiceField(choices=[(name, name) for name in RECIPES], required=False, widget=forms.HiddenInput)
    seed = forms.IntegerField(label=_("Seed"), initial=0, min_value=0, max_value=MAX_SEED)
    test_dataset = build_dataset_field(_("Test dataset"), required=False)
    split_column = forms.CharField(
        label=_("Split column"),
        help_text=_("Rows with the value “test” form the test set. The rest form the training set."),
        required=False,
    )
    without_labels = forms.MultipleChoiceField(
        label=_("Excluded classes"), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, setting in SETTINGS.items():
            self.fields[name] = _build_setting_field(setting)
        self.allowed_models = {setting: list_allowed_models(setting) for setting in MODEL_SETTINGS}
        for setting, models in self.allowed_models.items():
            self.fields[setting.name].widget.choices = [
                (model.versioned_name, _format_model_choice(model, setting)) for model in models
            ]
        label_names = Label.objects.order_by("name").values_list("name", flat=True).distinct()
        label_choices = [(name, format_class_name(name)) for name in label_names]
        self.fields["without_labels"].choices = label_choices  # type: ignore[attr-defined]
        # These fields are rendered outside the <form>. The page displays settings according to the values selected
        # inside it, and a preset can have the same name as a method.
        for name in ("dataset", "lexicon", "preset"):
            self.fields[name].widget.attrs["form"] = "run"

    def _build_conditional_fields(self, settings: Iterable[Setting]) -> list[ConditionalField]:
        return [
            ConditionalField(
                field=self[setting.name],
                method_names=" ".join(name for name, method in METHODS.items() if setting in method.settings),
                required_choices=_CHOICES_BY_SPLIT_SETTING.get(setting, ""),
            )
            for setting in settings
        ]

    @property
    def setting_fields(self) -> list[ConditionalField]:
        """The fields of the settings that do not concern the split. Text settings, such as models, come first."""
        settings = [setting for setting in SETTINGS.values() if setting not in (VALIDATION, *_CHOICES_BY_SPLIT_SETTING)]
        return self._build_conditional_fields(sorted(settings, key=lambda setting: not setting.is_text))

    @property
    def split_fields(self) -> list[ConditionalField]:
        """The fields for the number of folds and the size of the test set."""
        return self._build_conditional_fields(_CHOICES_BY_SPLIT_SETTING)

    @property
    def neural_methods(self) -> list[Method]:
        return [method for method in METHODS.values() if method.is_neural]

    @property
    def methods_without_packages(self) -> str:
        """The space-separated names of the methods that need a package which is not installed."""
        return " ".join(
            method.name for method in self.neural_methods if not extra.is_installed(method.required_packages)
        )

    @cached_property
    def install_command(self) -> str:
        """The shell command that installs the missing neural packages, or "" if none is missing."""
        return extra.get_install_command()

    @property
    def methods_without_model(self) -> str:
        """The space-separated names of the methods that need a pretrained model and have no allowed one."""
        empty_settings = {setting for setting, models in self.allowed_models.items() if not models}
        return " ".join(method.name for method in self.neural_methods if empty_settings & set(method.settings))

    def _find_allowed_model(self, setting: Setting, name: str) -> PretrainedModel:
        """Return the allowed model `name`, with or without its version, or the first one if `name` is empty.

        Raise InputError if `setting` has no such model.
        """
        models = self.allowed_models[setting]
        for model in models:
            if name in ("", model.name, model.versioned_name):
                return model
        template = gettext_noop(
            "Choose a model that an admin has allowed for this method. Available models: %(names)s."
        )
        raise InputError(template, names=", ".join(map(str, models)) or "–")

    def _clean_neural_settings(self, method: Method, values: dict[str, Any]) -> None:
        """Replace each model name in `values` with its versioned name.

        Raise InputError if a package is missing, a model is not allowed, or a classifier's labels cannot be mapped to
        the dataset's classes.
        """
        extra.require_packages(method.required_packages)
        for setting in set(MODEL_SETTINGS) & set(method.settings):
            model = self._find_allowed_model(setting, values[setting.name])
            values[setting.name] = model.versioned_name
            if setting == PRETRAINED:
                corpus = get_corpus(values["dataset"])
                labels = np.where(np.isin(corpus.labels, values["without_labels"]), "", corpus.labels)
                class_polarities = get_class_polarities(labels, corpus.true_signs)
                build_label_mapping(model.labels, class_polarities, values[MODEL_LABELS.name])

    @override
    def clean(self) -> dict[str, Any]:
        """Validate the method's settings and the predefined split, and add the latter as "split"."""
        values = self.cleaned_data
        if self.errors:
            return values
        method = METHODS[values["method"]]
        for setting in method.settings:
            if setting.is_multiple_choice and not values[setting.name]:
                self.add_error(setting.name, _("Select at least one option."))
        if method.is_neural:
            try:
                self._clean_neural_settings(method, values)
            except InputError as error:
                self.add_error(None, render_message(error.message))
        split = values["validation"] if method.needs_labels else ""
        values["split"] = split if split in PredefinedSplit.values else ""
        if split == PredefinedSplit.DATASET and values["test_dataset"] in (None, values["dataset"]):
            self.add_error("test_dataset", _("The test dataset must be different from the training dataset."))
        if split == PredefinedSplit.COLUMN and values["split_column"] not in values["dataset"].columns:
            template = _("The column was not found in the dataset. Available columns: %(columns)s.")
            self.add_error("split_column", template % {"columns": ", ".join(values["dataset"].columns) or "–"})
        return values

    def get_run_arguments(self) -> dict[str, Any]:
        """Return the keyword arguments of `execution.start_run`, except `owner`. The form must be valid."""
        values = self.cleaned_data
        method = METHODS[values["method"]]
        arguments = {name: values[name] for name in ("dataset", "lexicon", "preset", "method", "seed", "split")}
        if values["split"] == PredefinedSplit.DATASET:  # a run's `dataset` is the one that it predicts
            arguments |= {"dataset": values["test_dataset"], "training_dataset": values["dataset"]}
        if values["split"] == PredefinedSplit.COLUMN:
            arguments["split_column"] = values["split_column"]
        if method.needs_labels or method.is_trained:
            arguments["excluded_labels"] = values["without_labels"]
        if values["recipe"] and RECIPES[values["recipe"]].method == values["method"]:
            arguments["recipe"] = values["recipe"]
        return arguments | {"settings": values}

"""The database models of runs, predictions, saved and pretrained models, presets and suggestions."""

from typing import Any, Self, override

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from analysis.engine.methods import METHODS, SAVED_MODEL_METHOD
from analysis.engine.neural.hub import split_versioned_name
from analysis.engine.presets import Preset
from analysis.engine.settings import get_pretrained_model_name
from annotation.models import Dataset, Review
from arsa_site.accounts.models import User
from arsa_site.core.messages import gettext_noop
from arsa_site.db.fields import OrderedJSONField
from arsa_site.jobs.models import Job
from lexicon.models import Lexicon

MAX_SEED = 2**31 - 1  # the largest value that `Run.seed` can store on every database


class PredefinedSplit(models.TextChoices):
    """The source of a test set that is specified instead of sampled."""

    HELD_OUT = "held_out", _("Held-out reviews")
    COLUMN = "column", _("Defined by column")
    DATASET = "dataset", _("Another dataset")


class RunQuerySet(models.QuerySet["Run"]):
    def exclude_deleted(self) -> Self:
        """Exclude the runs that depend on a deleted dataset or lexicon. Restoring that also restores the runs."""
        return self.filter(dataset__deletion=None, training_dataset__deletion=None, lexicon__deletion=None)

    def filter_finished(self) -> Self:
        """Return the finished runs on ready datasets, newest first."""
        return self.exclude_deleted().filter(finished__isnull=False, dataset__is_ready=True).order_by("-pk")

    def filter_for_listing(self) -> Self:
        """Return the finished runs with their dataset and lexicon, deferring the large `report` field."""
        return self.filter_finished().select_related("dataset", "lexicon").defer("report")

    def filter_unfinished(self, user: User) -> Self:
        """Return the unfinished resumable runs that `user` may monitor, cancel and resume."""
        resumable_methods = [name for name, method in METHODS.items() if method.is_resumable]
        runs = self.exclude_deleted().filter(finished=None, method__in=resumable_methods)
        return runs if user.is_admin else runs.filter(owner=user)


class Run(models.Model):
    """One execution of a method: the inputs needed to repeat it, and its results. A finished run is immutable."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="runs")  # the dataset that is predicted
    training_dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="+")  # if not `dataset`
    applied_model = models.ForeignKey("SavedModel", models.SET_NULL, null=True, related_name="applied_runs")
    lexicon = models.ForeignKey(Lexicon, models.PROTECT, related_name="+")
    lexicon_revisions = models.JSONField()  # [lexicon id, revision] for each lexicon of the chain, from the base
    preset = models.JSONField()  # a copy, from `Preset.as_json`
    method = models.CharField(max_length=40)
    settings = OrderedJSONField()
    split = models.CharField(max_length=10, choices=PredefinedSplit, blank=True)
    split_column = models.TextField(blank=True)
    excluded_labels = models.JSONField(default=list)  # label names that are treated as unlabelled
    recipe = models.CharField(max_length=20, blank=True)
    seed = models.PositiveIntegerField(default=0)
    versions = OrderedJSONField(default=dict)  # of Python and the libraries used
    metrics = OrderedJSONField(default=dict)  # a `runs.execution.RunMetrics`
    report = OrderedJSONField(default=dict)  # an `engine.evaluation.reports.MethodReport`
    checkpoint = OrderedJSONField(default=dict)  # a resumable method's completed steps, until the run finishes
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    owner = models.ForeignKey("accounts.User", models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.method} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run" if self.finished else "run_progress", args=[self.pk])

    @property
    def method_label(self) -> str:
        """The method's display name, untranslated."""
        return gettext_noop("Saved model") if self.method == SAVED_MODEL_METHOD else METHODS[self.method].label

    @property
    def is_trained(self) -> bool:
        """Whether a trained model made the predictions, so that they have probabilities."""
        return self.method == SAVED_MODEL_METHOD or METHODS[self.method].is_trained

    @property
    def can_resume(self) -> bool:
        """Whether the method saves checkpoints, from which a stopped run can continue."""
        return self.method in METHODS and METHODS[self.method].is_resumable

    @property
    def error_count(self) -> int:
        """The number of incorrect predictions among working reviews."""
        return self.metrics["working"]["mistakes"]

    @property
    def revision(self) -> int:
        """The revision of `lexicon` that the run uses."""
        return self.lexicon_revisions[-1][1]


class Prediction(models.Model):
    """The output of a run for one review."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="predictions", db_index=False)
    review = models.ForeignKey(Review, models.PROTECT, related_name="+")
    held_out = models.BooleanField()
    true_label = models.CharField(max_length=60, blank=True)  # at the time of the run, or empty if not evaluated
    predicted_label = models.CharField(max_length=60, blank=True)
    score = models.FloatField()
    decided_by = models.CharField(max_length=20)
    # Trained models only: the predicted class's probability, the second most probable class, and, for a linear
    # model, each token's weight as a little-endian float16.
    confidence = models.FloatField(null=True)
    runner_up_label = models.CharField(max_length=60, blank=True)
    weights = models.BinaryField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "review"], name="one_prediction_a_review")]

    def __str__(self) -> str:
        return self.predicted_label


class Note(models.Model):
    """A user's comment on a run's prediction for a review."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="notes")
    review = models.ForeignKey(Review, models.CASCADE, related_name="+")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.CharField(_("Note"), max_length=500)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class SavedModelManager(models.Manager["SavedModel"]):
    """A manager that hides the models whose run depends on a deleted dataset or lexicon."""

    @override
    def get_queryset(self) -> models.QuerySet[SavedModel]:
        return super().get_queryset().filter(run__in=Run.objects.exclude_deleted())


class SavedModel(models.Model):
    """A run's method, with its settings and lexicon, trained on all the run's available training reviews."""

    run = models.OneToOneField(Run, models.PROTECT, related_name="saved_model")
    file = models.FileField(upload_to="models")
    classes = models.JSONField()  # class names, in the order of the model's probabilities
    review_count = models.PositiveIntegerField()  # the size of the training set
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    objects = SavedModelManager()

    def __str__(self) -> str:
        return f"model-of-run-{self.run_id}"

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])

    @property
    def pretrained_model_name(self) -> str:
        """The name, without its version, of the pretrained model that this model is based on, or an empty string."""
        return split_versioned_name(get_pretrained_model_name(self.run.settings))[0]


class PretrainedModel(models.Model):
    """A pretrained model that an admin has allowed, and that a worker has downloaded and loaded successfully."""

    name = models.CharField(max_length=300, unique=True)  # a Hugging Face name, or a directory's absolute path
    version = models.CharField(max_length=40)  # the commit hash, or a digest of the directory's files
    labels = models.JSONField()  # a classifier's output labels, or empty for an encoder
    byte_count = models.PositiveBigIntegerField()  # the total size of its files
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def versioned_name(self) -> str:
        """The `name@version` that a run's settings store, so that repeating the run uses the same weights."""
        return f"{self.name}@{self.version}"


class SavedPreset(models.Model):
    """A user-defined scoring preset. `values` is the result of `Preset.as_json`."""

    name = models.CharField(_("Name"), max_length=60, unique=True)
    values = models.JSONField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.name

    @property
    def preset(self) -> Preset:
        values: dict[str, Any] = self.values
        return Preset.from_json(values | {"name": self.name})


class DomainLexiconManager(models.Manager["DomainLexicon"]):
    """A manager that hides the links to deleted lexicons."""

    @override
    def get_queryset(self) -> models.QuerySet[DomainLexicon]:
        return super().get_queryset().filter(lexicon__deletion=None)


class DomainLexicon(models.Model):
    """A link from `dataset` to `lexicon`, the child of `parent` that receives the edits specific to that dataset."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    parent = models.ForeignKey(Lexicon, models.CASCADE, related_name="+")
    lexicon = models.OneToOneField(Lexicon, models.CASCADE, related_name="+")

    objects = DomainLexiconManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "parent"], name="unique_domain_lexicon")]

    def __str__(self) -> str:
        return str(self.lexicon)


class RejectedSuggestion(models.Model):
    """A term that is excluded from a dataset's suggestions. `subject` is the term's search key."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    subject = models.CharField(max_length=200)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "subject"], name="unique_rejected_suggestion")]

    def __str__(self) -> str:
        return self.subject

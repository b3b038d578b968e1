"""The dependents of a dataset or a lexicon that is being deleted.

These classes are in `analysis` because only the top layer can import every dependent model.
"""

from contextlib import AbstractContextManager
from typing import Any, override

from django.db.models import Q, QuerySet

from analysis.models import DomainLexicon, Prediction, Run, SavedModel
from analysis.token_cache import delete_token_cache
from annotation.datasets.locks import lock_dataset
from annotation.models import Annotation, Campaign, Dataset, DatasetRelease, Item, Review
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.deletions.targets import DeletionTarget, Dependents
from arsa_site.jobs.models import ACTIVE_STATES, Job
from lexicon.models import ChangeSet, EntryVersion, Lexicon, Proposal, Release
from lexicon.services.builtin_lexicons import get_default_lexicon


def _count_runs_and_models(runs: QuerySet[Run]) -> list[Dependents]:
    """Return the counts of `runs` and of the models saved from them."""
    return [
        Dependents("runs", _("Runs"), runs.count()),
        Dependents("models", _("Saved models"), SavedModel._base_manager.filter(run__in=runs).count()),
    ]


def _find_active_jobs(**rows_by_parameter: QuerySet[Any]) -> QuerySet[Job]:
    """Return the active jobs that refer to any of the rows. Each keyword names a job parameter that holds an id."""
    active_jobs = Job.objects.filter(state__in=ACTIVE_STATES).order_by("pk")
    ids_by_parameter = {name: list(rows.values_list("pk", flat=True)) for name, rows in rows_by_parameter.items()}
    job_ids = [
        job.pk for job in active_jobs if any(job.params.get(name) in ids for name, ids in ids_by_parameter.items())
    ]
    return active_jobs.filter(pk__in=job_ids)


class DatasetDeletionTarget(DeletionTarget):
    """A dataset, which is deleted with its reviews, campaigns, releases, runs and saved models."""

    model = Dataset

    @override
    def list_dependents(self) -> list[Dependents]:
        review_count = sum(self.list_with_descendants().values_list("review_count", flat=True))
        campaigns = self._list_campaigns().exclude(state=Campaign.State.PREPARING)
        annotations = Annotation.objects.filter(member__campaign__in=campaigns, is_current=True)
        return [
            Dependents("reviews", _("Reviews"), review_count),
            Dependents.from_queryset("campaigns", _("Campaigns"), campaigns),
            Dependents("labels", _("Annotators’ labels"), annotations.count()),
            Dependents.from_queryset("releases", _("Releases"), DatasetRelease.objects.filter(dataset=self.pk)),
            *_count_runs_and_models(self._list_runs()),
        ]

    @override
    def list_progress_querysets(self) -> list[QuerySet[Any]]:
        return [
            Review.objects.filter(dataset=self.pk),
            Item.objects.filter(campaign__in=self._list_campaigns()),
            Prediction.objects.filter(run__in=self._list_runs()),
        ]

    @override
    def list_active_jobs(self) -> QuerySet[Job]:
        return _find_active_jobs(
            dataset_id=self.list_with_descendants(), campaign_id=self._list_campaigns(), run_id=self._list_runs()
        )

    @override
    def list_warnings(self) -> list[Message]:
        open_campaigns = self._list_campaigns().filter(state=Campaign.State.OPEN).order_by("pk")
        domains = DomainLexicon.objects.filter(dataset=self.pk).select_related("lexicon").order_by("pk")
        campaign_template = _("The campaign %(name)s is in progress. Labelling will stop immediately.")
        lexicon_template = _("The lexicon %(name)s will not be deleted.")
        return [
            *(Message(campaign_template, {"name": campaign.name}) for campaign in open_campaigns),
            *(Message(lexicon_template, {"name": domain.lexicon.name}) for domain in domains),
        ]

    @override
    def acquire_lock(self) -> AbstractContextManager[None]:
        return lock_dataset(self.pk)

    @override
    def delete_caches(self) -> None:
        for dataset in self.list_with_descendants():
            delete_token_cache(dataset)

    def _list_campaigns(self) -> QuerySet[Campaign]:
        return Campaign.objects.filter(dataset=self.pk)

    def _list_runs(self) -> QuerySet[Run]:
        """Return the runs that predict the dataset or train on it."""
        return Run._base_manager.filter(Q(dataset=self.pk) | Q(training_dataset=self.pk))


class LexiconDeletionTarget(DeletionTarget):
    """A lexicon, which is deleted with the lexicons based on it, and their history, proposals, runs and models."""

    model = Lexicon

    @override
    def list_with_descendants(self) -> QuerySet[Lexicon]:
        lexicon_ids = {self.pk}
        # One pass is enough, because ordering by layer puts each parent before its children.
        for lexicon_id, parent_id in Lexicon._base_manager.order_by("layer").values_list("pk", "parent"):
            if parent_id in lexicon_ids:
                lexicon_ids.add(lexicon_id)
        return Lexicon._base_manager.filter(pk__in=lexicon_ids)

    @override
    def list_dependents(self) -> list[Dependents]:
        lexicons = self.list_with_descendants()
        entries = EntryVersion.objects.filter(lexicon__in=lexicons, replaced_in=None, inherits=False, deleted=False)
        open_proposals = Proposal.objects.filter(lexicon__in=lexicons, state=Proposal.State.OPEN)
        return [
            Dependents.from_queryset("lexicons", _("Lexicons based on it"), lexicons.exclude(pk=self.pk)),
            Dependents("entries", _("Own entries"), entries.count()),
            Dependents("revisions", _("Revisions"), ChangeSet.objects.filter(lexicon__in=lexicons).count()),
            Dependents.from_queryset("releases", _("Releases"), Release.objects.filter(lexicon__in=lexicons)),
            Dependents("proposals", _("Proposals"), open_proposals.count()),
            *_count_runs_and_models(self._list_runs()),
        ]

    @override
    def list_progress_querysets(self) -> list[QuerySet[Any]]:
        return [
            EntryVersion.objects.filter(lexicon__in=self.list_with_descendants()),
            Prediction.objects.filter(run__in=self._list_runs()),
        ]

    @override
    def list_active_jobs(self) -> QuerySet[Job]:
        return _find_active_jobs(lexicon_id=self.list_with_descendants(), run_id=self._list_runs())

    @override
    def list_warnings(self) -> list[Message]:
        next_default = self._list_remaining_lexicons().first()
        if next_default and self.list_with_descendants().filter(pk=get_default_lexicon().pk).exists():
            return [Message(_("%(name)s will become the default lexicon."), {"name": next_default.name})]
        return []

    @override
    def get_delete_error(self) -> Message | None:
        if self.list_with_descendants().exclude(builtin="").exists():
            return Message(_("A built-in lexicon cannot be deleted."))
        if not self._list_remaining_lexicons().exists():
            return Message(
                _(
                    "At least one lexicon that is not built in is required for edits and proposals. Create another "
                    "lexicon first."
                )
            )
        return None

    @override
    def get_restore_error(self) -> Message | None:
        deleted_lexicons = Lexicon._base_manager.exclude(deletion=None).select_related("deletion")
        if parent := deleted_lexicons.filter(children=self.pk).first():
            template = _("This lexicon is based on a deleted lexicon. Restore %(name)s first.")
            return Message(template, {"name": str(parent.deletion)})
        return None

    def _list_remaining_lexicons(self) -> QuerySet[Lexicon]:
        """Return the editable lexicons that would remain after the deletion, oldest first."""
        return Lexicon.objects.filter_editable().exclude(pk__in=self.list_with_descendants()).order_by("pk")

    def _list_runs(self) -> QuerySet[Run]:
        """Return the runs that use the lexicon or one of its descendants."""
        return Run._base_manager.filter(lexicon__in=self.list_with_descendants())

"""Create a dataset release: an immutable ZIP archive with a data card, which Hugging Face's `datasets` can load."""

import hashlib
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

from django.core.files import File
from django.core.files.storage import default_storage
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation

from annotation.campaigns import agreement_reports
from annotation.exports import review_rows
from annotation.models import Campaign, Dataset, DatasetRelease
from arsa_site.accounts.access import ADMIN_ROLES
from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db import bulk
from arsa_site.db.errors import is_transient_error
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job
from arsa_site.tables.columns import find_column
from arsa_site.tables.limits import MEGABYTE
from arsa_site.tables.writer import iter_parquet_chunks

if TYPE_CHECKING:
    from annotation.agreement.report import AgreementReport

HELD_OUT_BY_SPLIT = {"train": False, "test": True}  # the value of `Review.held_out` in each split of a release


def start_release(
    *, dataset: Dataset, name: str, real_names: bool, owner: User | None, columns: Sequence[str] = ()
) -> Job:
    """Return a job that creates the release `name`. Raise InputError if `dataset` already has one with that name.

    `real_names` identifies the annotators by name instead of by pseudonym. `columns` names the extra columns to
    include, which may contain personal data. Raise InputError if one of them does not exist.
    """
    _validate_release_name(dataset.pk, name)
    return jobs.enqueue_unique_job(
        task="release_dataset",
        title=Message(_("Create release %(name)s"), {"name": f"{dataset.name} {name}"}),
        owner=owner,
        dataset_id=dataset.pk,
        name=name,
        real_names=real_names,
        columns=[dataset.columns[find_column(dataset.columns, column)] for column in columns],
    )


def _validate_release_name(dataset_id: int, name: str) -> None:
    if DatasetRelease.objects.filter(dataset=dataset_id, name=name).exists():
        raise InputError(_("A release with this name already exists."))


def _write_split(
    attempt: Attempt,
    archive: zipfile.ZipFile,
    dataset: Dataset,
    split: str,
    real_names: bool,
    extra_columns: Sequence[str],
) -> Counter[str]:
    """Write the reviews of `split` to `archive` as Parquet, and return the number of rows for each label name.

    The rows are counted as they are written, so that the data card matches them even if labels change concurrently.
    """
    held_out = HELD_OUT_BY_SPLIT[split]
    reviews = dataset.reviews.filter(set_aside=False, held_out=held_out)
    columns, rows = review_rows.build_export_table(
        dataset, reviews, review_rows.ALL_LABELS, real_names=real_names, extra_columns=extra_columns
    )
    label_index = columns.index("label")
    label_counts: Counter[str] = Counter()
    progress_offset = 0.8 if held_out else 0  # the train split is written first, and has about 80% of the reviews

    def iter_counted_rows() -> Iterator[list[str]]:
        for chunk in bulk.iter_chunks(rows):
            label_counts.update(row[label_index] for row in chunk)
            attempt.report_progress(progress_offset + label_counts.total() / dataset.review_count)
            yield from chunk

    if reviews.exists():  # `datasets` cannot load an empty split
        with archive.open(f"data/{split}.parquet", "w", force_zip64=True) as file:
            file.writelines(iter_parquet_chunks(columns, iter_counted_rows()))
    return label_counts


def _load_current_report(campaign: Campaign) -> AgreementReport:
    """Return the stored agreement report of `campaign`, or compute one if that is out of date."""
    if campaign.report and agreement_reports.is_report_current(campaign):
        return campaign.report
    return agreement_reports.compute_campaign_report(campaign)


@translation.override("en")
def _render_data_card(
    dataset: Dataset, name: str, counts_by_split: dict[str, Counter[str]], real_names: bool, data_hash: str
) -> str:
    """Return the release's README, in English Markdown. `counts_by_split` has each split's row count by label name.

    `datasets` keys its cache on the directory's name and the card's `configs`, so `data_hash` is written there.
    """
    campaigns = dataset.campaigns.filter_ready().select_related("scheme").order_by("pk")
    label_sources = dataset.reviews.filter(set_aside=False).exclude(label=None).values_list("label_source", flat=True)
    label_names = sorted(set().union(*counts_by_split.values()))
    context = {
        "dataset": dataset,
        "name": name,
        "pretty_name": bulk.as_json(f"{dataset.name} {name}"),  # a JSON string is also a quoted YAML string
        "date": timezone.localdate().isoformat(),
        "split_sizes": {split: counts.total() for split, counts in counts_by_split.items()},
        "labels": [(label, [counts[label] for counts in counts_by_split.values()]) for label in label_names],
        "label_sources": sorted(Counter(label_sources.iterator()).items()),
        "batches": dataset.import_batches.filter(is_ready=True).defer("report").order_by("pk"),
        "campaigns": [(campaign, _load_current_report(campaign)) for campaign in campaigns],
        "real_names": real_names,
        "data_hash": data_hash,
    }
    return render_to_string("annotation/data_card.md", context)


def _compute_data_hash(archive: zipfile.ZipFile) -> str:
    """Return the SHA-256 of the concatenated members of `archive`, in hexadecimal."""
    digest = hashlib.sha256()
    for name in archive.namelist():
        with archive.open(name) as member:
            while block := member.read(MEGABYTE):
                digest.update(block)
    return digest.hexdigest()


def _write_archive(
    attempt: Attempt, file: IO[bytes], dataset: Dataset, name: str, real_names: bool, extra_columns: Sequence[str]
) -> int:
    """Write the release's ZIP archive to `file`, and return its review count. Raise InputError if that is 0."""
    with zipfile.ZipFile(file, "w") as archive:
        counts_by_split = {}
        for split in HELD_OUT_BY_SPLIT:
            if label_counts := _write_split(attempt, archive, dataset, split, real_names, extra_columns):
                counts_by_split[split] = label_counts
        if not counts_by_split:
            raise InputError(_("Every review is set aside, so there is nothing to release."))
        data_card = _render_data_card(dataset, name, counts_by_split, real_names, _compute_data_hash(archive))
        archive.writestr("README.md", data_card)
    return sum(label_counts.total() for label_counts in counts_by_split.values())


def _create_release(
    attempt: Attempt, dataset_id: int, name: str, real_names: bool, columns: Sequence[str] = ()
) -> None:
    """Store the release's archive under its checksum, and create its `DatasetRelease` row.

    `columns` are the names of the extra columns to include. A job that release 1 queued lacks this parameter.
    """
    dataset = Dataset.objects.get(pk=dataset_id)
    with TemporaryFile() as file:
        review_count = _write_archive(attempt, file, dataset, name, real_names, columns)
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        stored_name = default_storage.save(f"releases/{sha256}.zip", File(file))
    try:
        with attempt.begin_final_transaction(reverse("batches", args=[dataset_id])):
            _validate_release_name(dataset_id, name)  # a concurrent job may have used the name
            DatasetRelease.objects.create(
                dataset=dataset,
                name=name,
                file=stored_name,
                sha256=sha256,
                review_count=review_count,
                real_names=real_names,
                author=attempt.job.owner,
            )
    except Exception as error:
        # After a transient error, such as a lost connection, the transaction may have committed and needs the file.
        if not is_transient_error(error):
            default_storage.delete(stored_name)
        raise


RELEASE_DATASET = Task(_create_release, roles=ADMIN_ROLES)

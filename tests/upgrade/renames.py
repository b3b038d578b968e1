"""The current names of release 1's tables and columns, as a backup's manifest writes them, and its current messages."""

import json
from importlib import import_module
from pathlib import Path

_MESSAGE_MIGRATION = import_module("analysis.migrations.0006_reworded_messages")
# The current English template, by release 1's template.
NEW_TEMPLATES = json.loads(Path(_MESSAGE_MIGRATION.__file__).with_suffix(".json").read_text("utf-8"))
TABLE_NAMES = {
    "annotation.doubt": "annotation.labelissue",
    "annotation.batch": "annotation.importbatch",
    "annotation.amendment": "annotation.reviewupdate",
    "annotation.concern": "annotation.reviewflag",
    "analysis.keptmodel": "analysis.savedmodel",
    "analysis.rejection": "analysis.rejectedsuggestion",
    "lexicon.dismissal": "lexicon.flagdismissal",
}
COLUMN_NAMES = {  # by the table's current name
    "accounts.link": {"made_by_id": "created_by_id", "used": "used_at"},
    "accounts.token": {"used": "last_used_at"},
    "analysis.prediction": {"truth": "true_label", "predicted": "predicted_label", "runner_up": "runner_up_label"},
    "analysis.pretrainedmodel": {"size": "byte_count"},
    "analysis.run": {
        "kept_model_id": "applied_model_id",
        "trained_on_id": "training_dataset_id",
        "without_labels": "excluded_labels",
        "steps": "checkpoint",
        "pins": "lexicon_revisions",
    },
    "analysis.savedmodel": {"size": "review_count"},
    "annotation.annotation": {"counts": "is_current"},
    "annotation.assignment": {"leased": "leased_at"},
    "annotation.campaign": {
        "size": "review_count",
        "gold_size": "gold_count",
        "labels_wanted": "required_label_count",
        "ranked_at": "ranked_version",
    },
    "annotation.dataset": {
        "size": "review_count",
        "repeats_sought": "duplicates_searched_at",
        "doubts_sought": "label_issues_searched_at",
    },
    "annotation.datasetrelease": {"size": "review_count"},
    "annotation.importbatch": {
        "staging_id": "staging_dataset_id",
        "size_before": "review_count_before",
        "meanings": "label_polarities",
        "added": "added_count",
        "updated": "updated_count",
        "unchanged": "unchanged_count",
        "skipped": "skipped_count",
    },
    "annotation.item": {
        "wanted": "required_label_count",
        "free": "free_slot_count",
        "draw": "random_rank",
        "lot": "overlap_bucket",
        "unsettled": "needs_adjudication",
    },
    "annotation.labelissue": {"doubted_id": "given_label_id", "likelier_id": "predicted_label_id"},
    "annotation.member": {"done": "label_count"},
    "annotation.review": {"twin_key": "duplicate_key", "near_group": "duplicate_group"},
    "audit.event": {"act": "action", "by_id": "actor_id"},
    "deletions.deletion": {"by_id": "deleted_by_id"},
    "jobs.job": {"made": "created_rows", "last_attempt": "attempt_limit"},
    "lexicon.changeset": {"pins": "lexicon_revisions", "size": "edit_count"},
    "lexicon.release": {"pins": "lexicon_revisions"},
    "uploads.upload": {"taken": "is_claimed"},
}


def rename_columns(table, row):
    """Return `row` with its columns' current names. `table` is the current name of its table."""
    names = COLUMN_NAMES.get(table, {})
    return {names.get(column, column): value for column, value in row.items()}


def migrate_messages(value):
    """Return the JSON `value` with each of release 1's messages in it replaced, as the migration does."""
    return _MESSAGE_MIGRATION.reword_value(value, NEW_TEMPLATES)

"""Rename the task parameters in `Job.params`, and the models and fields in `Job.created_rows`."""

from functools import partial

from django.db import migrations

PARAMETER_NAMES = {
    "allow_pretrained_model": {"by": "owner_id"},
    "embed_words": {"model": "model_name", "pins": "lexicon_revisions"},
    "fetch_corpus": {"code": "corpus_code"},
    "import_reviews": {"labels": "label_polarities", "update": "update_existing", "annotators": "import_annotators"},
    "prepare_campaign": {"gold": "gold_count"},
    "purge_import": {
        "hidden_dataset": "hidden_dataset_id",
        "hidden_campaign": "hidden_campaign_id",
        "back": "result_url",
    },
    "save_model": {"by": "owner_id"},
}
MODEL_LABELS = {"annotation.batch": "annotation.importbatch"}
FIELD_NAMES = {  # by the model's new label
    "analysis.run": {
        "kept_model": "applied_model",
        "trained_on": "training_dataset",
        "without_labels": "excluded_labels",
        "steps": "checkpoint",
        "pins": "lexicon_revisions",
    },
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
    "annotation.importbatch": {
        "staging": "staging_dataset",
        "size_before": "review_count_before",
        "meanings": "label_polarities",
        "added": "added_count",
        "updated": "updated_count",
        "unchanged": "unchanged_count",
        "skipped": "skipped_count",
    },
    "annotation.member": {"done": "label_count"},
}


def rename(name, new_names, backwards):
    names = {new: old for old, new in new_names.items()} if backwards else new_names
    return names.get(name, name)


def rename_keys(values, new_names, backwards):
    return {rename(key, new_names, backwards): value for key, value in values.items()}


def rename_row(row, backwards):
    label = rename(row["model"], MODEL_LABELS, backwards)
    field_names = FIELD_NAMES.get(row["model"] if backwards else label, {})
    return row | {"model": label, "fields": rename_keys(row["fields"], field_names, backwards)}


def rename_in_jobs(apps, schema_editor, backwards=False):
    jobs = apps.get_model("jobs", "Job").objects
    for pk, task, params, rows in list(jobs.values_list("pk", "task", "params", "created_rows")):
        new_params = rename_keys(params, PARAMETER_NAMES.get(task, {}), backwards)
        new_rows = [rename_row(row, backwards) for row in rows]
        if (new_params, new_rows) != (params, rows):
            jobs.filter(pk=pk).update(params=new_params, created_rows=new_rows)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_standard_names")]
    operations = [migrations.RunPython(rename_in_jobs, partial(rename_in_jobs, backwards=True))]

"""Replace the import paths in `Job.task` by registered task names."""

from django.db import migrations

TASK_NAMES = {
    "analysis.campaign_order.RERANK": "rerank_campaign",
    "analysis.demo.LOAD_DEMO": "load_demo",
    "analysis.doubts.FIND_DOUBTS": "find_label_issues",
    "analysis.kept_models.KEEP": "save_model",
    "analysis.neighbours.EMBED": "embed_words",
    "analysis.pretrained_models.ALLOW": "allow_pretrained_model",
    "analysis.runs.RUN": "execute_run",
    "annotation.batches.PURGE": "purge_import",
    "annotation.campaigns.PREPARE": "prepare_campaign",
    "annotation.campaigns.RAISE_OVERLAP": "raise_overlap",
    "annotation.fetching.FETCH": "fetch_corpus",
    "annotation.imports.IMPORT": "import_reviews",
    "annotation.label_imports.IMPORT": "import_labels",
    "annotation.quality.REPORT": "compute_agreement",
    "annotation.releases.RELEASE": "release_dataset",
    "annotation.repeats.FIND": "find_duplicates",
    "arsa_site.deletions.services.REMOVE": "purge_deletion",
    "lexicon.imports.IMPORT": "import_lexicon",
}


def register_task_names(apps, schema_editor):
    jobs = apps.get_model("jobs", "Job").objects
    # Subtasks hold import paths in their parameters too. The next attempt of their parent job creates them again.
    jobs.filter(parent__isnull=False).delete()
    for import_path, name in TASK_NAMES.items():
        jobs.filter(task=import_path).update(task=name)


def restore_import_paths(apps, schema_editor):
    jobs = apps.get_model("jobs", "Job").objects
    jobs.filter(parent__isnull=False).delete()
    for import_path, name in TASK_NAMES.items():
        jobs.filter(task=name).update(task=import_path)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_parts_and_retries")]
    operations = [migrations.RunPython(register_task_names, restore_import_paths)]

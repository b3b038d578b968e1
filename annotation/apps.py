"""Configure the annotation app and register its job tasks by name."""

from django.apps import AppConfig

from arsa_site.core import hooks


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        hooks.TASKS.register("purge_import", "annotation.imports.undo:PURGE_IMPORT")
        hooks.TASKS.register("prepare_campaign", "annotation.campaigns.lifecycle:PREPARE_CAMPAIGN")
        hooks.TASKS.register("raise_overlap", "annotation.campaigns.lifecycle:RAISE_OVERLAP")
        hooks.TASKS.register("fetch_corpus", "annotation.imports.corpus_downloads:FETCH_CORPUS")
        hooks.TASKS.register("import_reviews", "annotation.imports.review_imports:IMPORT_REVIEWS")
        hooks.TASKS.register("import_labels", "annotation.imports.label_imports:IMPORT_LABELS")
        hooks.TASKS.register("compute_agreement", "annotation.campaigns.agreement_reports:COMPUTE_AGREEMENT")
        hooks.TASKS.register("release_dataset", "annotation.exports.releases:RELEASE_DATASET")
        hooks.TASKS.register("find_duplicates", "annotation.datasets.duplicates:FIND_DUPLICATES")

"""The app configuration, which registers the tasks, deletion targets and providers that lower layers load by name."""

from typing import override

from django.apps import AppConfig

from arsa_site.core import hooks


class AnalysisConfig(AppConfig):
    name = "analysis"

    @override
    def ready(self) -> None:
        hooks.TASKS.register("rerank_campaign", "analysis.active_learning.campaign_order:RERANK_CAMPAIGN")
        hooks.TASKS.register("load_demo", "analysis.demo:LOAD_DEMO")
        hooks.TASKS.register("find_label_issues", "analysis.active_learning.label_issues:FIND_LABEL_ISSUES")
        hooks.TASKS.register("save_model", "analysis.model_registry.saved_models:SAVE_MODEL")
        hooks.TASKS.register("embed_words", "analysis.model_registry.nearest_entries:EMBED_WORDS")
        hooks.TASKS.register(
            "allow_pretrained_model", "analysis.model_registry.pretrained_models:ALLOW_PRETRAINED_MODEL"
        )
        hooks.TASKS.register("execute_run", "analysis.runs.execution:EXECUTE_RUN")
        hooks.SUBTASKS.register("read_shard", "analysis.runs.shards:read_shard")
        hooks.SUBTASKS.register("write_shard", "analysis.runs.shards:write_shard")
        hooks.SUBTASKS.register("score_sweep_cells", "analysis.runs.shards:score_sweep_cells")
        hooks.DELETION_TARGETS.register("dataset", "analysis.deletion_targets:DatasetDeletionTarget")
        hooks.DELETION_TARGETS.register("lexicon", "analysis.deletion_targets:LexiconDeletionTarget")
        hooks.PROVIDERS.register("lexicon_evidence", "analysis.evidence:DatasetEvidence")

"""Rename models, fields and constraints to their standard terms."""

from django.db import migrations, models

from arsa_site.db.operations import RenameInPlace


class Migration(migrations.Migration):
    dependencies = [("analysis", "0003_ordered_json")]
    operations = [
        RenameInPlace(
            [
                migrations.RenameModel("KeptModel", "SavedModel"),
                migrations.RenameModel("Rejection", "RejectedSuggestion"),
                migrations.RenameField("SavedModel", "size", "review_count"),
                migrations.RenameField("Run", "kept_model", "applied_model"),
                migrations.RenameField("Run", "trained_on", "training_dataset"),
                migrations.RenameField("Run", "without_labels", "excluded_labels"),
                migrations.RenameField("Run", "steps", "checkpoint"),
                migrations.RenameField("Run", "pins", "lexicon_revisions"),
                migrations.RenameField("Prediction", "truth", "true_label"),
                migrations.RenameField("Prediction", "predicted", "predicted_label"),
                migrations.RenameField("Prediction", "runner_up", "runner_up_label"),
                migrations.RenameField("PretrainedModel", "size", "byte_count"),
                migrations.AlterField(
                    model_name="run",
                    name="applied_model",
                    field=models.ForeignKey(
                        null=True, on_delete=models.SET_NULL, related_name="applied_runs", to="analysis.savedmodel"
                    ),
                ),
                migrations.AlterField(
                    model_name="savedmodel",
                    name="run",
                    field=models.OneToOneField(on_delete=models.PROTECT, related_name="saved_model", to="analysis.run"),
                ),
                migrations.RemoveConstraint("domainlexicon", "one_domain_lexicon"),
                migrations.AddConstraint(
                    model_name="domainlexicon",
                    constraint=models.UniqueConstraint(fields=("dataset", "parent"), name="unique_domain_lexicon"),
                ),
                migrations.RemoveConstraint("rejectedsuggestion", "rejected_once"),
                migrations.AddConstraint(
                    model_name="rejectedsuggestion",
                    constraint=models.UniqueConstraint(
                        fields=("dataset", "subject"), name="unique_rejected_suggestion"
                    ),
                ),
            ]
        )
    ]

"""Rename models, fields and constraints to their standard terms."""

from django.db import migrations, models

from arsa_site.db.operations import RenameInPlace


class Migration(migrations.Migration):
    dependencies = [("annotation", "0003_deletion")]
    operations = [
        RenameInPlace(
            [
                migrations.RenameModel("Doubt", "LabelIssue"),
                migrations.RenameModel("Batch", "ImportBatch"),
                migrations.RenameModel("Amendment", "ReviewUpdate"),
                migrations.RenameModel("Concern", "ReviewFlag"),
                migrations.RenameField("LabelIssue", "doubted", "given_label"),
                migrations.RenameField("LabelIssue", "likelier", "predicted_label"),
                migrations.RenameField("ImportBatch", "staging", "staging_dataset"),
                migrations.RenameField("ImportBatch", "size_before", "review_count_before"),
                migrations.RenameField("ImportBatch", "meanings", "label_polarities"),
                migrations.RenameField("ImportBatch", "added", "added_count"),
                migrations.RenameField("ImportBatch", "updated", "updated_count"),
                migrations.RenameField("ImportBatch", "unchanged", "unchanged_count"),
                migrations.RenameField("ImportBatch", "skipped", "skipped_count"),
                migrations.RenameField("Review", "twin_key", "duplicate_key"),
                migrations.RenameField("Review", "near_group", "duplicate_group"),
                migrations.RenameField("Dataset", "size", "review_count"),
                migrations.RenameField("Dataset", "repeats_sought", "duplicates_searched_at"),
                migrations.RenameField("Dataset", "doubts_sought", "label_issues_searched_at"),
                migrations.RenameField("Campaign", "size", "review_count"),
                migrations.RenameField("Campaign", "gold_size", "gold_count"),
                migrations.RenameField("Campaign", "labels_wanted", "required_label_count"),
                migrations.RenameField("Campaign", "ranked_at", "ranked_version"),
                migrations.RenameField("Member", "done", "label_count"),
                migrations.RenameField("Item", "wanted", "required_label_count"),
                migrations.RenameField("Item", "free", "free_slot_count"),
                migrations.RenameField("Item", "draw", "random_rank"),
                migrations.RenameField("Item", "lot", "overlap_bucket"),
                migrations.RenameField("Item", "unsettled", "needs_adjudication"),
                migrations.RenameField("Assignment", "leased", "leased_at"),
                migrations.RenameField("Annotation", "counts", "is_current"),
                migrations.RenameField("DatasetRelease", "size", "review_count"),
                migrations.AlterField(
                    model_name="importbatch",
                    name="dataset",
                    field=models.ForeignKey(
                        on_delete=models.CASCADE, related_name="import_batches", to="annotation.dataset"
                    ),
                ),
                migrations.AlterField(
                    model_name="labelissue",
                    name="dataset",
                    field=models.ForeignKey(
                        on_delete=models.CASCADE, related_name="label_issues", to="annotation.dataset"
                    ),
                ),
                migrations.AlterField(
                    model_name="labelissue",
                    name="review",
                    field=models.OneToOneField(
                        on_delete=models.CASCADE, related_name="label_issue", to="annotation.review"
                    ),
                ),
                migrations.AlterField(
                    model_name="reviewflag",
                    name="review",
                    field=models.ForeignKey(on_delete=models.CASCADE, related_name="flags", to="annotation.review"),
                ),
                migrations.AlterField(
                    model_name="reviewupdate",
                    name="batch",
                    field=models.ForeignKey(
                        on_delete=models.CASCADE, related_name="review_updates", to="annotation.importbatch"
                    ),
                ),
                migrations.RemoveConstraint("annotation", "one_label_counts"),
                migrations.AddConstraint(
                    model_name="annotation",
                    constraint=models.UniqueConstraint(
                        condition=models.Q(("is_current", True)),
                        fields=("item", "member"),
                        name="unique_current_annotation",
                    ),
                ),
                migrations.RemoveConstraint("annotator", "imported_annotator_once"),
                migrations.RemoveConstraint("annotator", "account_or_imported"),
                migrations.AddConstraint(
                    model_name="annotator",
                    constraint=models.UniqueConstraint(fields=("dataset", "name"), name="unique_imported_annotator"),
                ),
                migrations.AddConstraint(
                    model_name="annotator",
                    constraint=models.CheckConstraint(
                        condition=models.Q(("user", None), ("dataset", None), _connector="XOR"),
                        name="annotator_user_xor_dataset",
                    ),
                ),
                migrations.RemoveConstraint("campaign", "overlap_of_one_or_more"),
                migrations.RemoveConstraint("campaign", "share_in_percent"),
                migrations.AddConstraint(
                    model_name="campaign",
                    constraint=models.CheckConstraint(
                        condition=models.Q(("overlap__gte", 1)), name="campaign_overlap_min"
                    ),
                ),
                migrations.AddConstraint(
                    model_name="campaign",
                    constraint=models.CheckConstraint(
                        condition=models.Q(("overlap_share__range", (1, 100))), name="campaign_overlap_share_range"
                    ),
                ),
                migrations.RemoveConstraint("importbatch", "one_import_at_once"),
                migrations.AddConstraint(
                    model_name="importbatch",
                    constraint=models.UniqueConstraint(
                        condition=models.Q(("is_ready", False)), fields=("dataset",), name="unique_pending_import_batch"
                    ),
                ),
                migrations.RemoveConstraint("item", "no_more_free_than_wanted"),
                migrations.RemoveIndex("item", "free_items"),
                migrations.AddIndex(
                    model_name="item",
                    index=models.Index(
                        condition=models.Q(("free_slot_count__gt", 0)),
                        fields=["campaign", "priority"],
                        name="items_with_free_slots",
                    ),
                ),
                migrations.AddConstraint(
                    model_name="item",
                    constraint=models.CheckConstraint(
                        condition=models.Q(("free_slot_count__lte", models.F("required_label_count"))),
                        name="no_more_free_than_wanted",
                    ),
                ),
                migrations.RemoveConstraint("label", "label_position_once"),
                migrations.RemoveConstraint("label", "label_name_once"),
                migrations.RemoveConstraint("label", "label_key_once"),
                migrations.RemoveConstraint("label", "known_polarity"),
                migrations.AddConstraint(
                    model_name="label",
                    constraint=models.UniqueConstraint(fields=("scheme", "position"), name="unique_label_position"),
                ),
                migrations.AddConstraint(
                    model_name="label",
                    constraint=models.UniqueConstraint(fields=("scheme", "name"), name="unique_label_name"),
                ),
                migrations.AddConstraint(
                    model_name="label",
                    constraint=models.UniqueConstraint(fields=("scheme", "key"), name="unique_label_key"),
                ),
                migrations.AddConstraint(
                    model_name="label",
                    constraint=models.CheckConstraint(
                        condition=models.Q(("polarity__in", ["positive", "neutral", "mixed", "negative"])),
                        name="label_polarity_valid",
                    ),
                ),
                migrations.RemoveConstraint("member", "member_once"),
                migrations.AddConstraint(
                    model_name="member",
                    constraint=models.UniqueConstraint(fields=("campaign", "annotator"), name="unique_campaign_member"),
                ),
                migrations.RemoveIndex("review", "near_reviews"),
                migrations.AddIndex(
                    model_name="review",
                    index=models.Index(
                        condition=models.Q(("duplicate_group__isnull", False)),
                        fields=["dataset", "duplicate_group"],
                        name="duplicate_reviews",
                    ),
                ),
                migrations.RemoveConstraint("scheme", "one_of_each_scheme"),
                migrations.AddConstraint(
                    model_name="scheme",
                    constraint=models.UniqueConstraint(
                        condition=models.Q(("builtin", ""), _negated=True),
                        fields=("builtin",),
                        name="unique_builtin_scheme",
                    ),
                ),
            ]
        )
    ]

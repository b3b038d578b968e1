"""Rename models, fields and constraints to their standard terms."""

from django.db import migrations, models

from arsa_site.db.operations import RenameInPlace


class Migration(migrations.Migration):
    dependencies = [("lexicon", "0002_deletion")]
    operations = [
        RenameInPlace(
            [
                migrations.RenameModel("Dismissal", "FlagDismissal"),
                migrations.RenameField("ChangeSet", "pins", "lexicon_revisions"),
                migrations.RenameField("ChangeSet", "size", "edit_count"),
                migrations.RenameField("Release", "pins", "lexicon_revisions"),
                migrations.RemoveConstraint("changeset", "one_change_set_a_revision"),
                migrations.AddConstraint(
                    model_name="changeset",
                    constraint=models.UniqueConstraint(
                        fields=("lexicon", "revision"), name="unique_change_set_revision"
                    ),
                ),
                migrations.RemoveConstraint("entryversion", "one_current_version"),
                migrations.AddConstraint(
                    model_name="entryversion",
                    constraint=models.UniqueConstraint(
                        condition=models.Q(("replaced_in", None)),
                        fields=("lexicon", "key"),
                        name="unique_current_entry_version",
                    ),
                ),
                migrations.RemoveConstraint("flagdismissal", "dismissed_once"),
                migrations.AddConstraint(
                    model_name="flagdismissal",
                    constraint=models.UniqueConstraint(fields=("lexicon", "flag"), name="unique_flag_dismissal"),
                ),
                migrations.RemoveConstraint("lexicon", "one_of_each_builtin"),
                migrations.RemoveConstraint("lexicon", "stands_on_base"),
                migrations.RemoveConstraint("lexicon", "builtin_stays"),
                migrations.AddConstraint(
                    model_name="lexicon",
                    constraint=models.UniqueConstraint(
                        condition=models.Q(("builtin", ""), _negated=True),
                        fields=("builtin",),
                        name="unique_builtin_lexicon",
                    ),
                ),
                migrations.AddConstraint(
                    model_name="lexicon",
                    constraint=models.CheckConstraint(
                        condition=models.Q(("parent__isnull", False), ("builtin", "base"), _connector="OR"),
                        name="lexicon_parent_required",
                    ),
                ),
                migrations.AddConstraint(
                    model_name="lexicon",
                    constraint=models.CheckConstraint(
                        condition=models.Q(("builtin", ""), ("deletion", None), _connector="OR"),
                        name="builtin_lexicon_not_deleted",
                    ),
                ),
                migrations.RemoveConstraint("proposal", "decided_by_someone"),
                migrations.AddConstraint(
                    model_name="proposal",
                    constraint=models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("decided_by", None), ("state", "open")),
                            models.Q(models.Q(("state", "open"), _negated=True), ("decided_by__isnull", False)),
                            _connector="OR",
                        ),
                        name="proposal_decider_matches_state",
                    ),
                ),
            ]
        )
    ]

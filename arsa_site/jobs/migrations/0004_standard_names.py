"""Rename fields to their standard terms."""

from django.db import migrations, models

from arsa_site.db.operations import RenameInPlace


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_registered_task_names")]
    operations = [
        RenameInPlace(
            [
                migrations.RenameField("Job", "made", "created_rows"),
                migrations.RenameField("Job", "last_attempt", "attempt_limit"),
                migrations.AlterField(
                    model_name="job",
                    name="parent",
                    field=models.ForeignKey(
                        null=True, on_delete=models.CASCADE, related_name="subtasks", to="jobs.job"
                    ),
                ),
            ]
        )
    ]

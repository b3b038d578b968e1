"""Rename fields to their standard terms."""

from django.db import migrations

from arsa_site.db.operations import RenameInPlace


class Migration(migrations.Migration):
    dependencies = [("deletions", "0001_initial")]
    operations = [
        RenameInPlace(
            [
                migrations.RenameField("Deletion", "by", "deleted_by"),
            ]
        )
    ]

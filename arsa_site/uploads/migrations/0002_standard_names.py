"""Rename fields to their standard terms."""

from django.db import migrations

from arsa_site.db.operations import RenameInPlace


class Migration(migrations.Migration):
    dependencies = [("uploads", "0001_initial")]
    operations = [
        RenameInPlace(
            [
                migrations.RenameField("Upload", "taken", "is_claimed"),
            ]
        )
    ]

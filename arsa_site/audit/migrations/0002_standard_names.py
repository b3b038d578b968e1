"""Rename fields to their standard terms."""

from django.db import migrations

from arsa_site.db.operations import RenameInPlace


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]
    operations = [
        RenameInPlace(
            [
                migrations.RenameField("Event", "act", "action"),
                migrations.RenameField("Event", "by", "actor"),
            ]
        )
    ]

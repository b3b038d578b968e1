"""Rename fields and constraints to their standard terms."""

import django.db.models.functions.text
from django.db import migrations, models

from arsa_site.db.operations import RenameInPlace


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_language")]
    operations = [
        RenameInPlace(
            [
                migrations.RenameField("Link", "made_by", "created_by"),
                migrations.RenameField("Link", "used", "used_at"),
                migrations.RenameField("Token", "used", "last_used_at"),
                migrations.RemoveConstraint("user", "username_in_any_case"),
                migrations.AddConstraint(
                    model_name="user",
                    constraint=models.UniqueConstraint(
                        django.db.models.functions.text.Lower("username"),
                        name="unique_lowercase_username",
                        violation_error_message="That user name is taken.",
                    ),
                ),
            ]
        )
    ]

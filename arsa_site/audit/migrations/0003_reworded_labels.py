from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('audit', '0002_standard_names'),
    ]

    operations = [
        migrations.AlterField(
            model_name='event',
            name='action',
            field=models.CharField(choices=[('export', 'Exported'), ('backup', 'Backed up'), ('delete', 'Deleted'), ('restore', 'Restored'), ('remove', 'Deleted permanently'), ('undo_import', 'Undid an import'), ('invite', 'Invited'), ('join', 'Joined'), ('roles', 'Changed roles'), ('deactivate', 'Deactivated'), ('activate', 'Activated'), ('password_link', 'Created a password reset link'), ('password_reset', 'Reset a password'), ('password_change', 'Changed a password')], max_length=20),
        ),
    ]

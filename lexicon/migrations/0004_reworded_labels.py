from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('deletions', '0002_standard_names'),
        ('lexicon', '0003_standard_names'),
    ]

    operations = [
        migrations.AlterField(
            model_name='changeset',
            name='action',
            field=models.CharField(choices=[('create', 'Created'), ('import', 'Import'), ('upgrade', 'ARSA upgrade'), ('edit', 'Edit'), ('bulk', 'Bulk edit'), ('fix', 'Flag fix'), ('merge', 'Merge'), ('split', 'Split'), ('suggestion', 'Accepted suggestion'), ('proposal', 'Accepted proposal'), ('revert', 'Revert')], max_length=12),
        ),
        migrations.AlterField(
            model_name='proposal',
            name='state',
            field=models.CharField(choices=[('open', 'Pending'), ('accepted', 'Accepted'), ('declined', 'Rejected')], default='open', max_length=8),
        ),
        migrations.AlterConstraint(
            model_name='lexicon',
            name='lexicon_name',
            constraint=models.UniqueConstraint(condition=models.Q(('deletion', None)), fields=('name',), name='lexicon_name', violation_error_message='A lexicon with this name already exists.'),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0004_standard_names'),
        ('deletions', '0002_standard_names'),
    ]

    operations = [
        migrations.AlterField(
            model_name='campaign',
            name='guidelines',
            field=models.TextField(blank=True, max_length=50000, verbose_name='Guidelines (Markdown)'),
        ),
        migrations.AlterField(
            model_name='campaign',
            name='hints',
            field=models.BooleanField(default=False, verbose_name='Show a model’s prediction as a hint'),
        ),
        migrations.AlterField(
            model_name='campaign',
            name='open_to_all',
            field=models.BooleanField(default=False, verbose_name='Allow any annotator to join'),
        ),
        migrations.AlterField(
            model_name='campaign',
            name='overlap',
            field=models.PositiveSmallIntegerField(default=1, verbose_name='Annotators per review'),
        ),
        migrations.AlterField(
            model_name='campaign',
            name='overlap_share',
            field=models.PositiveSmallIntegerField(default=100, verbose_name='Reviews with overlap (percent)'),
        ),
        migrations.AlterField(
            model_name='campaign',
            name='rule',
            field=models.CharField(choices=[('majority', 'Majority vote'), ('unanimous', 'Unanimous vote'), ('never', 'Adjudication only')], default='majority', max_length=10, verbose_name='Final label rule'),
        ),
        migrations.AlterField(
            model_name='campaign',
            name='state',
            field=models.CharField(choices=[('preparing', 'Preparing'), ('open', 'In progress'), ('paused', 'Paused'), ('imported', 'Imported')], default='preparing', max_length=10),
        ),
        migrations.AlterConstraint(
            model_name='dataset',
            name='dataset_name',
            constraint=models.UniqueConstraint(condition=models.Q(('deletion', None)), fields=('name',), name='dataset_name', violation_error_message='A dataset with this name already exists.'),
        ),
    ]

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('annotation', '0001_initial'),
        ('jobs', '0001_initial'),
        ('lexicon', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='KeptModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file', models.FileField(upload_to='models')),
                ('classes', models.JSONField()),
                ('size', models.PositiveIntegerField()),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('pins', models.JSONField()),
                ('preset', models.JSONField()),
                ('method', models.CharField(max_length=40)),
                ('settings', models.JSONField()),
                ('split', models.CharField(blank=True, choices=[('held_out', 'The held-out reviews'), ('column', 'An official split, in a column'), ('dataset', 'Another dataset')], max_length=10)),
                ('split_column', models.TextField(blank=True)),
                ('without_labels', models.JSONField(default=list)),
                ('recipe', models.CharField(blank=True, max_length=20)),
                ('seed', models.PositiveIntegerField(default=0)),
                ('versions', models.JSONField(default=dict)),
                ('metrics', models.JSONField(default=dict)),
                ('report', models.JSONField(default=dict)),
                ('steps', models.JSONField(default=dict)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('finished', models.DateTimeField(null=True)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='annotation.dataset')),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('kept_model', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='applications', to='analysis.keptmodel')),
                ('lexicon', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='lexicon.lexicon')),
                ('owner', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('trained_on', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='Note',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.CharField(max_length=500, verbose_name='Note')),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.review')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notes', to='analysis.run')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.AddField(
            model_name='keptmodel',
            name='run',
            field=models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='kept', to='analysis.run'),
        ),
        migrations.CreateModel(
            name='SavedPreset',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=60, unique=True, verbose_name='Name')),
                ('values', models.JSONField()),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='DomainLexicon',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.dataset')),
                ('lexicon', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='lexicon.lexicon')),
                ('parent', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='lexicon.lexicon')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('dataset', 'parent'), name='one_domain_lexicon')],
            },
        ),
        migrations.CreateModel(
            name='Rejection',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.CharField(max_length=200)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.dataset')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('dataset', 'subject'), name='rejected_once')],
            },
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('held_out', models.BooleanField()),
                ('truth', models.CharField(blank=True, max_length=60)),
                ('predicted', models.CharField(blank=True, max_length=60)),
                ('score', models.FloatField()),
                ('decided_by', models.CharField(max_length=20)),
                ('confidence', models.FloatField(null=True)),
                ('runner_up', models.CharField(blank=True, max_length=60)),
                ('weights', models.BinaryField(null=True)),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.review')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='analysis.run')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('run', 'review'), name='one_prediction_a_review')],
            },
        ),
    ]

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='ChangeSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveIntegerField()),
                ('pins', models.JSONField()),
                ('action', models.CharField(choices=[('create', 'Created'), ('import', 'Import'), ('upgrade', 'New release of ARSA'), ('edit', 'Edit'), ('bulk', 'Bulk edit'), ('fix', 'Fixed a flag'), ('merge', 'Merge'), ('split', 'Split'), ('suggestion', 'Accepted suggestion'), ('proposal', 'Accepted proposal'), ('revert', 'Revert')], max_length=12)),
                ('reason', models.CharField(blank=True, max_length=500)),
                ('dataset_id', models.BigIntegerField(null=True)),
                ('review_id', models.BigIntegerField(null=True)),
                ('size', models.PositiveIntegerField()),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('reverts', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='reverted_by', to='lexicon.changeset')),
            ],
        ),
        migrations.CreateModel(
            name='Lexicon',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=120, verbose_name='Name')),
                ('source', models.CharField(blank=True, max_length=300, verbose_name='Source')),
                ('terms', models.CharField(blank=True, max_length=300, verbose_name='Terms of use')),
                ('layer', models.PositiveSmallIntegerField(default=0)),
                ('builtin', models.CharField(blank=True, max_length=20)),
                ('file_hash', models.CharField(blank=True, max_length=64)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('is_ready', models.BooleanField(default=False)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('parent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='children', to='lexicon.lexicon')),
            ],
        ),
        migrations.CreateModel(
            name='EntryVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveIntegerField()),
                ('replaced_in', models.PositiveIntegerField(null=True)),
                ('key', models.CharField(max_length=32)),
                ('deleted', models.BooleanField(default=False)),
                ('inherits', models.BooleanField(default=False)),
                ('before', models.JSONField(null=True)),
                ('term', models.CharField(max_length=200)),
                ('score', models.SmallIntegerField()),
                ('kind', models.CharField(max_length=12)),
                ('pos', models.CharField(blank=True, max_length=12)),
                ('dialect', models.CharField(blank=True, max_length=12)),
                ('emotion', models.CharField(blank=True, max_length=16)),
                ('polarity', models.CharField(blank=True, max_length=8)),
                ('note', models.TextField(blank=True)),
                ('origin', models.CharField(max_length=12)),
                ('forms', models.JSONField()),
                ('change_set', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='lexicon.changeset')),
                ('lexicon', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='lexicon.lexicon')),
            ],
        ),
        migrations.CreateModel(
            name='Dismissal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('flag', models.CharField(max_length=16)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('lexicon', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='lexicon.lexicon')),
            ],
        ),
        migrations.CreateModel(
            name='Comment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(db_index=True, max_length=32)),
                ('text', models.TextField(max_length=4000, verbose_name='Comment')),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('lexicon', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='lexicon.lexicon')),
            ],
        ),
        migrations.AddField(
            model_name='changeset',
            name='lexicon',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='change_sets', to='lexicon.lexicon'),
        ),
        migrations.CreateModel(
            name='Proposal',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('change', models.JSONField()),
                ('reason', models.CharField(blank=True, max_length=500)),
                ('dataset_id', models.BigIntegerField(null=True)),
                ('review_id', models.BigIntegerField(null=True)),
                ('state', models.CharField(choices=[('open', 'Waiting'), ('accepted', 'Accepted'), ('declined', 'Declined')], default='open', max_length=8)),
                ('answer', models.CharField(blank=True, max_length=500)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('decided_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('lexicon', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='proposals', to='lexicon.lexicon')),
            ],
        ),
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=60, verbose_name='Name')),
                ('pins', models.JSONField()),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('lexicon', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='lexicon.lexicon')),
            ],
        ),
        migrations.AddConstraint(
            model_name='lexicon',
            constraint=models.UniqueConstraint(fields=('name',), name='lexicon_name', violation_error_message='A lexicon has that name already.'),
        ),
        migrations.AddConstraint(
            model_name='lexicon',
            constraint=models.UniqueConstraint(condition=models.Q(('builtin', ''), _negated=True), fields=('builtin',), name='one_of_each_builtin'),
        ),
        migrations.AddConstraint(
            model_name='lexicon',
            constraint=models.CheckConstraint(condition=models.Q(('parent__isnull', False), ('builtin', 'base'), _connector='OR'), name='stands_on_base'),
        ),
        migrations.AddIndex(
            model_name='entryversion',
            index=models.Index(fields=['lexicon', 'revision'], name='lexicon_ent_lexicon_545599_idx'),
        ),
        migrations.AddConstraint(
            model_name='entryversion',
            constraint=models.UniqueConstraint(fields=('lexicon', 'key', 'revision'), name='one_version_a_revision'),
        ),
        migrations.AddConstraint(
            model_name='entryversion',
            constraint=models.UniqueConstraint(condition=models.Q(('replaced_in', None)), fields=('lexicon', 'key'), name='one_current_version'),
        ),
        migrations.AddConstraint(
            model_name='entryversion',
            constraint=models.CheckConstraint(condition=models.Q(('replaced_in__gt', models.F('revision'))), name='replaced_later'),
        ),
        migrations.AddConstraint(
            model_name='entryversion',
            constraint=models.CheckConstraint(condition=models.Q(('score__range', (-5, 5))), name='score_range'),
        ),
        migrations.AddConstraint(
            model_name='entryversion',
            constraint=models.CheckConstraint(condition=models.Q(('kind__in', ['sentiment', 'emoji', 'expected', 'negator', 'intensifier', 'diminisher', 'contrast', 'concession', 'stop'])), name='known_kind'),
        ),
        migrations.AddConstraint(
            model_name='entryversion',
            constraint=models.CheckConstraint(condition=models.Q(('term', ''), _negated=True), name='has_a_term'),
        ),
        migrations.AddConstraint(
            model_name='dismissal',
            constraint=models.UniqueConstraint(fields=('lexicon', 'flag'), name='dismissed_once'),
        ),
        migrations.AddConstraint(
            model_name='changeset',
            constraint=models.UniqueConstraint(fields=('lexicon', 'revision'), name='one_change_set_a_revision'),
        ),
        migrations.AddConstraint(
            model_name='proposal',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('decided_by', None), ('state', 'open')), models.Q(models.Q(('state', 'open'), _negated=True), ('decided_by__isnull', False)), _connector='OR'), name='decided_by_someone'),
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(fields=('lexicon', 'name'), name='release_name'),
        ),
    ]

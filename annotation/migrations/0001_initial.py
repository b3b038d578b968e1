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
            name='Campaign',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=120, verbose_name='Name')),
                ('guidelines', models.TextField(blank=True, max_length=50000, verbose_name='Guidelines, in Markdown')),
                ('overlap', models.PositiveSmallIntegerField(default=1, verbose_name='Annotators for each review')),
                ('overlap_share', models.PositiveSmallIntegerField(default=100, verbose_name='Percent of reviews that get them')),
                ('order', models.CharField(choices=[('random', 'Random'), ('informative', 'Most informative first')], default='random', max_length=12, verbose_name='Order')),
                ('rule', models.CharField(choices=[('majority', 'More than half agree'), ('unanimous', 'All agree'), ('never', 'Never by votes alone')], default='majority', max_length=10, verbose_name='A label is final')),
                ('hints', models.BooleanField(default=False, verbose_name="Show a model's guess as a hint")),
                ('open_to_all', models.BooleanField(default=False, verbose_name='Any annotator may join')),
                ('state', models.CharField(choices=[('preparing', 'Preparing'), ('open', 'Under way'), ('paused', 'Paused'), ('imported', 'From a file')], default='preparing', max_length=10)),
                ('file_hash', models.CharField(blank=True, max_length=64)),
                ('size', models.PositiveIntegerField(default=0)),
                ('gold_size', models.PositiveIntegerField(default=0)),
                ('labels_wanted', models.PositiveIntegerField(default=0)),
                ('version', models.PositiveIntegerField(default=0)),
                ('ranked_at', models.PositiveIntegerField(default=0)),
                ('report', models.JSONField(null=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='Dataset',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=120, verbose_name='Name')),
                ('source', models.CharField(blank=True, max_length=300, verbose_name='Source')),
                ('terms', models.CharField(blank=True, max_length=300, verbose_name='Terms of use')),
                ('columns', models.JSONField(default=list)),
                ('notes', models.JSONField(default=list)),
                ('file_hash', models.CharField(blank=True, max_length=64)),
                ('labelled_by_model', models.BooleanField(default=False)),
                ('size', models.PositiveIntegerField(default=0)),
                ('labels_version', models.PositiveIntegerField(default=0)),
                ('texts_version', models.PositiveIntegerField(default=0)),
                ('repeats_sought', models.DateTimeField(null=True)),
                ('doubts_sought', models.DateTimeField(null=True)),
                ('is_ready', models.BooleanField(default=False)),
                ('created', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveSmallIntegerField()),
                ('name', models.CharField(max_length=60)),
                ('key', models.CharField(max_length=1)),
                ('polarity', models.CharField(max_length=8)),
            ],
            options={
                'ordering': ['position'],
            },
        ),
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('file_hash', models.CharField(max_length=64)),
                ('size_before', models.PositiveIntegerField(default=0)),
                ('columns_before', models.JSONField(default=list)),
                ('added', models.PositiveIntegerField(default=0)),
                ('updated', models.PositiveIntegerField(default=0)),
                ('unchanged', models.PositiveIntegerField(default=0)),
                ('skipped', models.PositiveIntegerField(default=0)),
                ('meanings', models.JSONField(default=dict)),
                ('notes', models.JSONField(default=list)),
                ('report', models.JSONField(default=dict)),
                ('is_ready', models.BooleanField(default=False)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('owner', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('campaign', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.campaign')),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='annotation.dataset')),
                ('staging', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.dataset')),
            ],
        ),
        migrations.AddField(
            model_name='campaign',
            name='dataset',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='campaigns', to='annotation.dataset'),
        ),
        migrations.CreateModel(
            name='Annotator',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('user', models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('dataset', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='DatasetRelease',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=60)),
                ('file', models.FileField(upload_to='releases')),
                ('sha256', models.CharField(max_length=64)),
                ('size', models.PositiveIntegerField()),
                ('real_names', models.BooleanField()),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='releases', to='annotation.dataset')),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('draw', models.BigIntegerField()),
                ('priority', models.BigIntegerField()),
                ('lot', models.PositiveSmallIntegerField()),
                ('wanted', models.PositiveSmallIntegerField()),
                ('free', models.PositiveSmallIntegerField()),
                ('source', models.CharField(blank=True, choices=[('import', 'from the imported file'), ('model', 'model-labelled'), ('single', 'one annotator'), ('unanimous', 'unanimous'), ('majority', 'by majority'), ('adjudicated', 'adjudicated')], db_default='', max_length=12)),
                ('disagreement', models.BooleanField(db_default=False)),
                ('unsettled', models.BooleanField(db_default=False)),
                ('campaign', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.campaign')),
                ('gold', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.label')),
                ('hint', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.label')),
                ('label', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.label')),
            ],
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_active', models.BooleanField(default=True)),
                ('done', models.PositiveIntegerField(default=0)),
                ('cursor', models.BigIntegerField(default=-4611686018427387904)),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.annotator')),
                ('campaign', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='annotation.campaign')),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('leased', 'Leased'), ('labelled', 'Labelled'), ('skipped', 'Skipped'), ('lapsed', 'Lapsed')], default='leased', max_length=8)),
                ('leased', models.DateTimeField()),
                ('hinted', models.BooleanField(default=False)),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='annotation.item')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='annotation.member')),
            ],
        ),
        migrations.CreateModel(
            name='Annotation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('counts', models.BooleanField(default=True)),
                ('milliseconds', models.PositiveIntegerField(null=True)),
                ('hinted', models.BooleanField(db_default=False)),
                ('could_see_answers', models.BooleanField(db_default=False)),
                ('created', models.DateTimeField(auto_now_add=True, null=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='annotations', to='annotation.item')),
                ('label', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.label')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='annotations', to='annotation.member')),
            ],
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('external_id', models.TextField(blank=True)),
                ('held_out', models.BooleanField()),
                ('label_source', models.CharField(blank=True, choices=[('import', 'from the imported file'), ('model', 'model-labelled'), ('single', 'one annotator'), ('unanimous', 'unanimous'), ('majority', 'by majority'), ('adjudicated', 'adjudicated')], max_length=12)),
                ('disagreement', models.BooleanField(db_default=False)),
                ('in_dispute', models.BooleanField(db_default=False)),
                ('set_aside', models.BooleanField(db_default=False)),
                ('near_group', models.PositiveIntegerField(null=True)),
                ('twin_key', models.BigIntegerField()),
                ('search_key', models.TextField()),
                ('text', models.TextField()),
                ('extra', models.JSONField(default=list)),
                ('dataset', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='reviews', to='annotation.dataset')),
                ('imported_label', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.label')),
                ('label', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.label')),
                ('seen_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='item',
            name='review',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.review'),
        ),
        migrations.CreateModel(
            name='Doubt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rank', models.PositiveIntegerField()),
                ('probability', models.FloatField()),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='doubts', to='annotation.dataset')),
                ('doubted', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.label')),
                ('likelier', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.label')),
                ('review', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='doubt', to='annotation.review')),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('note', models.CharField(blank=True, max_length=500)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('label', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.label')),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='annotation.review')),
            ],
        ),
        migrations.CreateModel(
            name='Concern',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('note', models.CharField(blank=True, max_length=500)),
                ('is_open', models.BooleanField(default=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='concerns', to='annotation.review')),
            ],
        ),
        migrations.CreateModel(
            name='Amendment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('before', models.JSONField()),
                ('after', models.JSONField()),
                ('supersedes', models.BooleanField()),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='amendments', to='annotation.batch')),
                ('review', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.review')),
            ],
        ),
        migrations.CreateModel(
            name='Scheme',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=120)),
                ('builtin', models.CharField(blank=True, max_length=20)),
                ('is_ordered', models.BooleanField(default=True)),
            ],
            options={
                'constraints': [models.UniqueConstraint(condition=models.Q(('builtin', ''), _negated=True), fields=('builtin',), name='one_of_each_scheme')],
            },
        ),
        migrations.AddField(
            model_name='label',
            name='scheme',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='annotation.scheme'),
        ),
        migrations.AddField(
            model_name='dataset',
            name='scheme',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.scheme'),
        ),
        migrations.AddField(
            model_name='campaign',
            name='scheme',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='annotation.scheme'),
        ),
        migrations.AddConstraint(
            model_name='batch',
            constraint=models.UniqueConstraint(condition=models.Q(('is_ready', False)), fields=('dataset',), name='one_import_at_once'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(fields=('dataset', 'name'), name='imported_annotator_once'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.CheckConstraint(condition=models.Q(('user', None), ('dataset', None), _connector='XOR'), name='account_or_imported'),
        ),
        migrations.AddConstraint(
            model_name='datasetrelease',
            constraint=models.UniqueConstraint(fields=('dataset', 'name'), name='dataset_release_name'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('campaign', 'annotator'), name='member_once'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('state', 'leased')), fields=['member', 'id'], name='open_leases'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('item', 'member'), name='assigned_once'),
        ),
        migrations.AddConstraint(
            model_name='annotation',
            constraint=models.UniqueConstraint(condition=models.Q(('counts', True)), fields=('item', 'member'), name='one_label_counts'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(fields=['dataset', 'held_out', 'label', 'number'], name='annotation__dataset_704c78_idx'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(condition=models.Q(('seen_by__isnull', False)), fields=['dataset'], name='seen_reviews'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(condition=models.Q(('in_dispute', True)), fields=['dataset', 'number'], name='disputed_reviews'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(condition=models.Q(('disagreement', True)), fields=['dataset', 'number'], name='disagreed_reviews'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(condition=models.Q(('set_aside', True)), fields=['dataset', 'number'], name='reviews_set_aside'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(condition=models.Q(('near_group__isnull', False)), fields=['dataset', 'near_group'], name='near_reviews'),
        ),
        migrations.AddConstraint(
            model_name='review',
            constraint=models.UniqueConstraint(fields=('dataset', 'number'), name='review_number'),
        ),
        migrations.AddConstraint(
            model_name='review',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('label', None), ('label_source', '')), models.Q(('label__isnull', False), models.Q(('label_source', ''), _negated=True)), _connector='OR'), name='label_has_a_source'),
        ),
        migrations.AddConstraint(
            model_name='review',
            constraint=models.CheckConstraint(condition=models.Q(('held_out', True), ('seen_by', None), _connector='OR'), name='only_held_out_is_seen'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('free__gt', 0)), fields=['campaign', 'priority'], name='free_items'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('gold__isnull', False)), fields=['campaign'], name='gold_items'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('campaign', 'review'), name='item_once'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.CheckConstraint(condition=models.Q(('free__lte', models.F('wanted'))), name='no_more_free_than_wanted'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(fields=('scheme', 'position'), name='label_position_once'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(fields=('scheme', 'name'), name='label_name_once'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(fields=('scheme', 'key'), name='label_key_once'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.CheckConstraint(condition=models.Q(('polarity__in', ['positive', 'neutral', 'mixed', 'negative'])), name='known_polarity'),
        ),
        migrations.AddConstraint(
            model_name='dataset',
            constraint=models.UniqueConstraint(fields=('name',), name='dataset_name', violation_error_message='A dataset has that name already.'),
        ),
        migrations.AddConstraint(
            model_name='campaign',
            constraint=models.CheckConstraint(condition=models.Q(('overlap__gte', 1)), name='overlap_of_one_or_more'),
        ),
        migrations.AddConstraint(
            model_name='campaign',
            constraint=models.CheckConstraint(condition=models.Q(('overlap_share__range', (1, 100))), name='share_in_percent'),
        ),
    ]

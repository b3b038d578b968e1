from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('analysis', '0004_standard_names'),
    ]

    operations = [
        migrations.AlterField(
            model_name='run',
            name='split',
            field=models.CharField(blank=True, choices=[('held_out', 'Held-out reviews'), ('column', 'Defined by column'), ('dataset', 'Another dataset')], max_length=10),
        ),
    ]

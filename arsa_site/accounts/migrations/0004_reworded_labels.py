import django.contrib.auth.validators
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0003_standard_names'),
    ]

    operations = [
        migrations.AlterField(
            model_name='user',
            name='username',
            field=models.CharField(max_length=80, unique=True, validators=[django.contrib.auth.validators.UnicodeUsernameValidator()], verbose_name='Username'),
        ),
        migrations.AlterConstraint(
            model_name='user',
            name='unique_lowercase_username',
            constraint=models.UniqueConstraint(django.db.models.functions.text.Lower('username'), name='unique_lowercase_username', violation_error_message='A user with this username already exists.'),
        ),
    ]

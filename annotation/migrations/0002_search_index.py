from django.db import migrations


def add_index(apps, editor):
    """SQLite has no index that helps here: its trigrams miss two-letter words."""
    if editor.connection.vendor == "postgresql":
        editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        editor.execute("CREATE INDEX review_trigrams ON annotation_review USING gin (search_key gin_trgm_ops)")


def drop_index(apps, editor):
    editor.execute("DROP INDEX IF EXISTS review_trigrams")


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]
    operations = [migrations.RunPython(add_index, drop_index)]

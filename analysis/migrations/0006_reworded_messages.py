"""Replace release 1's English templates in stored messages, so that they still have a translation.

The JSON file beside this module maps each old template to the new one.
"""

import json
from pathlib import Path

from django.db import migrations

FIELDS = {
    "jobs.Job": ["title", "error"],
    "annotation.Dataset": ["notes"],
    "annotation.ImportBatch": ["notes", "report"],
    "annotation.Campaign": ["report"],
    "analysis.Run": ["report", "checkpoint"],
}
PLACEHOLDERS = {"fewest": "minimum", "folder": "directory"}


def reword_value(value, templates):
    """Return the JSON `value` with the template of every message in it replaced."""
    if isinstance(value, list):
        return [reword_value(item, templates) for item in value]
    if not isinstance(value, dict):
        return value
    value = {key: reword_value(item, templates) for key, item in value.items()}
    if value.keys() == {"template", "values"} and isinstance(value["values"], dict):
        values = {PLACEHOLDERS.get(name, name): item for name, item in value["values"].items()}
        if isinstance(template := value["template"], str):
            template = templates.get(template, template)
            if "%(packages)s" in template:
                values.setdefault("packages", "torch")
        else:
            *forms, count_key = template
            template = [*(templates.get(form, form) for form in forms), PLACEHOLDERS.get(count_key, count_key)]
        return {"template": template, "values": values}
    if isinstance(reason := value.get("reason"), str):  # why a coefficient of agreement is undefined
        value["reason"] = templates.get(reason, reason)
    return value


def reword_messages(apps, schema_editor):
    templates = json.loads(Path(__file__).with_suffix(".json").read_text("utf-8"))
    for label, names in FIELDS.items():
        rows = apps.get_model(label)._base_manager
        for pk in list(rows.values_list("pk", flat=True)):
            stored = rows.values(*names).get(pk=pk)
            changed = {name: new for name, old in stored.items() if (new := reword_value(old, templates)) != old}
            if changed:
                rows.filter(pk=pk).update(**changed)


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0005_reworded_labels"),
        ("annotation", "0005_reworded_labels"),
        ("jobs", "0006_reworded_labels"),
    ]
    operations = [migrations.RunPython(reword_messages, migrations.RunPython.noop)]

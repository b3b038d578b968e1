"""Messages that release 1 stored are still translated, after analysis/0006 replaces their English templates."""

import ast
import html
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import polib
import pytest
from django.utils.translation import override

from arsa_site.config.paths import LOCALE
from arsa_site.core.messages import Message
from arsa_site.web.template_filters import translate_message
from benchmarks.server import Server
from tests.upgrade.release1 import SQLITE_VARIABLES, create_admin_session, extract_home
from tests.upgrade.renames import NEW_TEMPLATES, migrate_messages

ROOT = Path(__file__).parents[2]
CATALOGUE = {  # a plural entry is indexed by both of its English forms
    template: entry
    for entry in polib.pofile(LOCALE / "ar/LC_MESSAGES/django.po").translated_entries()
    for template in (entry.msgid, entry.msgid_plural)
    if template and not entry.msgctxt
}
ARABIC_PLURAL_INDICES = {1: 1, 2: 2, 5: 3, 21: 4, 100: 5}  # by count, from the CLDR plural rules
BIDI_ISOLATE_PATTERN = re.compile("[\N{FIRST STRONG ISOLATE}\N{POP DIRECTIONAL ISOLATE}]")
# Release 1's reworded plural templates, each as `[singular, plural, count key]`.
OLD_PLURAL_TEMPLATES = [
    [
        "No term is in %(fewest)s review to train on.",
        "No term is in %(fewest)s reviews to train on.",
        "fewest",
    ],
    [
        "The class %(name)s is too small to split: it has %(size)s different review, and needs %(fewest)s. "
        "Leave it out, or split into fewer parts.",
        "The class %(name)s is too small to split: it has %(size)s different reviews, and needs %(fewest)s. "
        "Leave it out, or split into fewer parts.",
        "size",
    ],
    [
        "The worker stopped %(times)s time on this job, perhaps for lack of memory.",
        "The worker stopped %(times)s times on this job, perhaps for lack of memory.",
        "times",
    ],
]


def build_stored_message(template, **values):
    return {"template": template, "values": values}


def migrate_message(template, **values):
    """Return the `Message` that the migration produces from a stored message of release 1."""
    return Message.from_json(migrate_messages(build_stored_message(template, **values)))


def build_placeholder_values(template):
    """Return a distinct value for each placeholder of `template`."""
    return {name: f"<{name}>" for name in re.findall(r"%\((\w+)\)s", template)}


def collect_source_strings():
    """Return the string literals of the application's Python modules, except those of migrations."""
    return {
        node.value
        for package in ("analysis", "annotation", "arsa_site", "lexicon")
        for path in (ROOT / package).rglob("*.py")
        if path.parent.name != "migrations"
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }


def test_every_new_template_is_translated_or_is_an_unmarked_string_in_the_source():
    """Every marked string is in the catalogue, so a template that is in neither was reworded without a migration."""
    untranslated_templates = set(NEW_TEMPLATES.values()) - CATALOGUE.keys()
    assert untranslated_templates - collect_source_strings() == set()


def test_every_migrated_message_renders_all_of_its_values_in_english_and_arabic():
    plural_forms = {form for singular, plural, _count_key in OLD_PLURAL_TEMPLATES for form in (singular, plural)}
    for old_template in sorted(NEW_TEMPLATES.keys() - plural_forms):
        values = build_placeholder_values(old_template)
        message = migrate_message(old_template, **values)
        assert message.template == NEW_TEMPLATES[old_template]
        with override("ar"):
            arabic_text = translate_message(message)
        if entry := CATALOGUE.get(message.template):
            assert not entry.msgid_plural, f"OLD_PLURAL_TEMPLATES lacks {old_template!r}"
            assert arabic_text == entry.msgstr % message.values
        for value in values.values():
            assert value in str(message), old_template
            assert value in arabic_text, old_template


@pytest.mark.parametrize("count", ARABIC_PLURAL_INDICES)
@pytest.mark.parametrize("old_template", OLD_PLURAL_TEMPLATES, ids=lambda template: template[2])
def test_a_migrated_plural_message_uses_the_form_of_its_count(old_template, count):
    old_singular, old_plural, old_count_key = old_template
    message = migrate_message(old_template, **build_placeholder_values(old_plural) | {old_count_key: count})
    assert str(message) == NEW_TEMPLATES[old_singular if count == 1 else old_plural] % message.values
    arabic_forms = CATALOGUE[NEW_TEMPLATES[old_singular]].msgstr_plural
    with override("ar"):
        assert translate_message(message) == arabic_forms[ARABIC_PLURAL_INDICES[count]] % message.values


@pytest.mark.parametrize(
    ("old_template", "old_values", "expected_text"),
    [
        ("The folder %(folder)s does not exist.", {"folder": "out"}, "The directory out does not exist."),
        (OLD_PLURAL_TEMPLATES[0], {"fewest": 3}, "No term occurs in at least 3 reviews of the training set."),
        (
            "Neural methods need PyTorch, which is not installed. Run this, then restart ARSA: %(command)s",
            {"command": "pip install torch"},
            "Required packages are not installed: torch. Run this, then restart ARSA: pip install torch",
        ),
        (
            "%(method)s on %(dataset)s",
            {"method": build_stored_message("Kept model"), "dataset": "Kept model"},
            "Saved model on Kept model",
        ),
    ],
    ids=["renamed placeholder", "renamed count key", "added placeholder", "nested message and user text"],
)
def test_placeholders_and_nested_messages_are_migrated(old_template, old_values, expected_text):
    assert str(migrate_message(old_template, **old_values)) == expected_text


def add_reworded_messages(database_path):
    """Store release 1's messages in the errors, notes and reports of its database, where only job titles have any."""
    job_error = build_stored_message("Something went wrong: %(cause)s. The server's log has the details.", cause="EIO")
    dataset_note = build_stored_message("Skipped bad rows: %(rows)s.", rows=4)
    import_note = build_stored_message("Brought back: %(size)s.", size=6)
    row_error = build_stored_message("Row %(row)s has labels, but no text that can be kept.", row=9)
    run_caution = build_stored_message(
        "No label of the model stands for %(classes)s, so every such review counts as a mistake.", classes="mixed"
    )
    undefined_kappa = {
        "value": None,
        "interval": None,
        "reviews": 257,
        "reason": "Only one label was used, so there is no telling agreement from chance.",
    }
    updates = {
        "jobs_job SET state = 'failed', error = ? WHERE id = 5": job_error,
        "annotation_dataset SET notes = ? WHERE id = 2": [dataset_note],
        "annotation_batch SET notes = ? WHERE id = 1": [import_note],
        "annotation_batch SET skipped = 1, report = ? WHERE id = 1": {"bad": [[9, row_error, "x"]], "textless": []},
        "annotation_campaign SET report = json_set(report, '$.details.fleiss_kappa', json(?)) WHERE id = 1": (
            undefined_kappa
        ),
        "analysis_run SET report = json_set(report, '$.cautions', json(?)) WHERE id = 2": [run_caution],
    }
    with closing(sqlite3.connect(database_path, autocommit=True)) as database:
        for statement, value in updates.items():
            assert database.execute(f"UPDATE {statement}", [json.dumps(value)]).rowcount == 1


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server that has upgraded release 1's home directory, after `add_reworded_messages`."""
    home = tmp_path_factory.mktemp("messages") / "home"
    extract_home(home)
    add_reworded_messages(home / "arsa.sqlite3")
    with Server(home, env=SQLITE_VARIABLES) as server:
        yield server


@pytest.fixture(scope="module")
def fetch_arabic_text(server):
    """A function that returns the admin's response for a path in Arabic, without HTML escapes or bidi isolates."""
    with create_admin_session(server.url) as session:

        def fetch_text(path):
            response = session.get(server.url + path, headers={"Accept-Language": "ar"})
            response.raise_for_status()
            return BIDI_ISOLATE_PATTERN.sub("", html.unescape(response.content.decode()))

        yield fetch_text


def iter_templates(value):
    """Yield the template of every message in the JSON `value`. For a plural template, yield its singular form."""
    if isinstance(value, dict):
        if template := value.get("template"):
            yield template if isinstance(template, str) else template[0]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from iter_templates(item)


def test_every_stored_template_has_an_arabic_translation_after_the_upgrade(server):
    queries = [
        "SELECT title, error FROM jobs_job",
        "SELECT notes FROM annotation_dataset",
        "SELECT notes, report FROM annotation_importbatch",
        "SELECT report FROM annotation_campaign",
        "SELECT report, checkpoint FROM analysis_run",
    ]
    values = [json.loads(cell) for query in queries for row in server.run_query(query) for cell in row if cell]
    templates = set(iter_templates(values))
    assert "Save the model of run %(number)s" in templates
    assert templates - CATALOGUE.keys() == set()


@pytest.mark.parametrize(
    ("path", "new_template", "values"),
    [
        ("/jobs/", "Save the model of run %(number)s", {"number": 3}),
        ("/jobs/", "Create release %(name)s", {"name": "Shop 1.0"}),
        ("/jobs/", "Find label issues in %(name)s", {"name": "مراجعات تجريبية"}),
        ("/jobs/5/", "Unexpected error: %(cause)s. See the server log for details.", {"cause": "EIO"}),
        ("/datasets/1/", "Columns: %(columns)s.", {"columns": "id = id, text = text, label = label"}),
        ("/datasets/2/", "Skipped invalid rows: %(rows)s.", {"rows": 4}),
        ("/datasets/2/files/", "Reviews restored: %(size)s.", {"size": 6}),
        ("/datasets/imports/1/skipped/", "Row %(row)s has labels but no text.", {"row": 9}),
        ("/campaigns/1/agreement/", "Only one label was used, so agreement beyond chance cannot be calculated.", {}),
        (
            "/runs/2/",
            "None of the model’s labels maps to %(classes)s, so every such review counts as an error.",
            {"classes": "mixed"},
        ),
    ],
)
def test_a_stored_message_is_shown_in_arabic_after_the_upgrade(fetch_arabic_text, path, new_template, values):
    assert CATALOGUE[new_template].msgstr % values in fetch_arabic_text(path)

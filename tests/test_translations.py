"""The Arabic translation catalogue is complete, consistent with the English messages, and compiled."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest

from arsa_site.config.paths import LOCALE

ROOT = Path(__file__).parent.parent
CATALOGUE_PATH = Path("ar/LC_MESSAGES/django.po")  # relative to a locale directory
PLACEHOLDER_OR_TAG_PATTERN = re.compile(r"%\(\w+\)s|</?\w+")
GENERAL_PLURAL_INDEX = 5  # the last of Arabic's six plural forms, which applies to counts such as 100


def index_translations(catalogue):
    return {(entry.msgctxt, entry.msgid): entry.msgstr or entry.msgstr_plural for entry in catalogue}


def find_placeholders_and_tags(text):
    return set(PLACEHOLDER_OR_TAG_PATTERN.findall(text))


@pytest.mark.skipif(not shutil.which("xgettext"), reason="requires GNU gettext")
def test_every_marked_string_has_an_arabic_translation(tmp_path):
    for directory in ("arsa_site", "lexicon", "annotation", "analysis", "templates"):
        shutil.copytree(ROOT / directory, tmp_path / directory, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run(
        [sys.executable, "-m", "arsa_site", "makemessages", "-l", "ar", "--no-obsolete"], cwd=tmp_path, check=True
    )
    catalogue = polib.pofile(tmp_path / "arsa_site/locale" / CATALOGUE_PATH)
    assert [entry.msgid for entry in catalogue if not entry.translated()] == []


def test_translations_have_the_same_placeholders_and_html_tags():
    for entry in polib.pofile(LOCALE / CATALOGUE_PATH):
        expected = find_placeholders_and_tags(entry.msgid_plural or entry.msgid)
        for plural_form in entry.msgstr_plural.values():  # the forms for 0, 1 and 2 may omit the count
            assert find_placeholders_and_tags(plural_form) <= expected, entry.msgid
        translation = entry.msgstr or entry.msgstr_plural[GENERAL_PLURAL_INDEX]
        assert find_placeholders_and_tags(translation) == expected, entry.msgid


def test_the_compiled_catalogue_is_up_to_date():
    compiled_catalogue = polib.mofile(LOCALE / CATALOGUE_PATH.with_suffix(".mo"))
    assert index_translations(compiled_catalogue) == index_translations(polib.pofile(LOCALE / CATALOGUE_PATH))

"""Detect English text that is not marked for translation, which a check of the catalogue cannot find."""

import re
from html.parser import HTMLParser

import polib
import pytest

from arsa_site.config.paths import LOCALE, TEMPLATES
from tests.populated import PopulatedSite

USER_TEXT_SUFFIX = "¤"  # the populated site appends this to every user-supplied text
# Matches text that is never translated: user input, a quotation, a file name, a URL path, or a name=value setting.
UNTRANSLATABLE_TEXT = re.compile(
    rf'([A-Za-z]+ )?[\w-]*{USER_TEXT_SUFFIX}|«.*?»|".*?"|[\w-]*\.(csv|zip|txt|arsa-model)\b|^/\S+|\w+ ?= ?\w+'
)
# The headers and labels in `PopulatedSite.uploads`, which the import previews display.
UPLOADED_WORDS = {"id", "text", "label", "term", "score", "polarity", "note", "positive", "negative"}
ENGLISH_WORD = re.compile(r"(?<![\w.])[A-Za-z]*[a-z]{2}[A-Za-z]*")
VISIBLE_ATTRIBUTE = re.compile(r"title|alt|placeholder|aria-label|label|data-(\w-title|name|hint)")
VOID_ELEMENTS = {"br", "hr", "img", "input", "link", "meta"}
EXEMPT_ELEMENTS = {"script", "code", "kbd", "textarea"}


class VisibleTextParser(HTMLParser):
    """Collect the text that a browser or screen reader presents, except code and elements exempt from translation."""

    def __init__(self):
        super().__init__()
        self.texts = []
        self.exempt_stack = [False]  # for the document and each open element: whether its content is exempt

    def handle_starttag(self, tag, attributes):
        value_by_name = dict(attributes)
        is_exempt = (
            self.exempt_stack[-1]
            or tag in EXEMPT_ELEMENTS
            or value_by_name.get("lang") == "en"
            or value_by_name.get("translate") == "no"
        )
        if not is_exempt or tag == "textarea":  # a textarea's content is user input, but its placeholder is not
            self.texts += [value or "" for name, value in attributes if VISIBLE_ATTRIBUTE.fullmatch(name)]
        if tag not in VOID_ELEMENTS:
            self.exempt_stack.append(is_exempt)

    def handle_endtag(self, tag):
        if tag not in VOID_ELEMENTS and len(self.exempt_stack) > 1:
            self.exempt_stack.pop()

    def handle_data(self, data):
        if not self.exempt_stack[-1]:
            self.texts.append(data)


@pytest.fixture(scope="module")
def allowed_words():
    """The Latin-script words that the Arabic translations themselves use, such as Parquet and k-means."""
    catalogue = polib.pofile(LOCALE / "ar/LC_MESSAGES/django.po")
    translations = " ".join(" ".join([entry.msgstr, *entry.msgstr_plural.values()]) for entry in catalogue)
    prose = re.sub(r"«.*?»|%\(\w+\)\w|<code.*?</code>|<.*?>", "", translations)
    return set(ENGLISH_WORD.findall(prose))


def find_english_texts(html, allowed_words):
    """Return the first 80 characters of each visible text in `html` with an English word not in `allowed_words`."""
    parser = VisibleTextParser()
    parser.feed(html)
    texts = (UNTRANSLATABLE_TEXT.sub("", text) for text in parser.texts)
    return [" ".join(text.split())[:80] for text in texts if set(ENGLISH_WORD.findall(text)) - allowed_words]


def test_english_is_detected_in_text_and_attributes_but_not_in_exempt_content(allowed_words):
    html = f'<p title="Close it">نص <code>arsa score</code> Save <b>Dataset 3{USER_TEXT_SUFFIX}</b> <i>Parquet</i></p>'
    assert find_english_texts(html, allowed_words) == ["Close it", "Save"]


def test_no_template_has_unmarked_english_text(allowed_words):
    template_syntax = re.compile(r"{% blocktranslate.*?endblocktranslate %}|{%.*?%}|{{.*?}}|{#.*?#}", re.DOTALL)
    english_by_template = {
        str(path.relative_to(TEMPLATES)): find_english_texts(template_syntax.sub(" ", path.read_text()), allowed_words)
        for path in TEMPLATES.rglob("*.html")
    }
    assert {name: texts for name, texts in english_by_template.items() if texts} == {}


def test_arabic_pages_and_form_errors_have_no_english_text(db, allowed_words):
    site = PopulatedSite(USER_TEXT_SUFFIX)
    client = site.create_client()
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = "ar"
    pages = site.list_pages(include_fragments=True)
    responses = [(page.name, client.get(page.url)) for page in pages]
    # Posting none of a form's fields displays its validation errors.
    responses += [
        (page.name, client.post(page.url, {"unknown": 1}, follow=True)) for page in pages if "delete" not in page.name
    ]
    english_by_route = {}
    for name, response in responses:
        if "html" not in response["Content-Type"]:
            continue
        page_words = allowed_words | UPLOADED_WORDS if name in site.uploads else allowed_words
        if texts := find_english_texts(response.text, page_words):
            english_by_route.setdefault(name, set()).update(texts)
    assert english_by_route == {}


def test_api_errors_are_in_arabic(db, allowed_words):
    site = PopulatedSite(USER_TEXT_SUFFIX)
    client = site.create_client()
    errors = []
    for _name, url, method in site.list_api_endpoints():
        if method != "post":
            continue
        response = client.post(url, {}, "application/json", headers={"Accept-Language": "ar"})
        if 400 <= response.status_code < 500:
            errors.append(str(list(response.json().values())))
    assert len(errors) > 5
    assert [text for error in errors for text in find_english_texts(error, allowed_words)] == []


@pytest.mark.parametrize("password", ["zq", "password", "8273645190"])
def test_weak_password_errors_are_in_arabic(admin, allowed_words, password):
    data = {"old_password": "wrong", "new_password1": password, "new_password2": password}
    html = admin.post("/password/", data, headers={"Accept-Language": "ar"}).text
    assert html.count("errorlist") >= 2
    html_without_username = html.replace("<bdi>admin", "<bdi>")
    assert find_english_texts(html_without_username, allowed_words) == []

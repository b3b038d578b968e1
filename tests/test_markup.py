"""Check that markup in user input, uploaded files and URLs is escaped on every page."""

import zipfile
from html.parser import HTMLParser
from urllib.parse import quote, urlencode

import pytest
from django.db import transaction
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml

from tests.populated import MARKUP, PopulatedSite

# The name of every query parameter and form field that a page reads text from.
INPUT_NAMES = """
    q term text word name note reason value column by with from to against next username source terms guidelines
    custom selector sheet answer key check preset truth predicted label since
""".split()
# Additional query strings, by route name, that make a page display other content.
EXTRA_QUERIES = {
    "dataset": ["held_out=1"],
    "entry": ["dataset={site.dataset.pk}"],
    "lexicon": ["only=unconfirmed", "dataset={site.dataset.pk}&order=use"],
    "predictions": ["wrong=1", "by=column:city{markup}"],
    "editor": ["key=&word={markup}"],
    "adjudicate": ["review={site.review.pk}"],
    "revert": ["everything=1"],
}
# Pages that must display some escaped markup, which proves that the site's texts reach them.
ROUTES_WITH_USER_TEXT = set(
    """audit batches campaign dataset deletions delete_dataset entry history job label lexicon own_labels users
    predictions presets preview_labels preview_lexicon preview_reviews proposals review tokens try""".split()
)


class InjectionParser(HTMLParser):
    """Collect the start tags that have the element or attribute of `MARKUP`, or a `javascript:` link."""

    def __init__(self):
        super().__init__()
        self.injected_tags = []

    def handle_starttag(self, tag, attributes):
        has_script_link = any((value or "").startswith("javascript:") for name, value in attributes if name == "href")
        if tag == "x-h" or "x-h" in dict(attributes) or has_script_link:
            self.injected_tags.append(self.get_starttag_text())


def find_injected_tags(html):
    parser = InjectionParser()
    parser.feed(html)
    return parser.injected_tags


@pytest.mark.parametrize(
    "template", ["<p>{}</p>", '<a title="{}">', "<a title='{}'>", "<title>{}</title>", "<script>{}</script>"]
)
def test_unescaped_markup_is_detected_in_every_html_context(template):
    assert find_injected_tags(template.format(MARKUP))


def test_markup_is_escaped_on_every_page(db):
    site = PopulatedSite(MARKUP)
    client = site.create_client()
    markup_inputs = dict.fromkeys(INPUT_NAMES, MARKUP)
    injected_tag_by_request = {}
    routes_with_escaped_markup = set()

    def inspect_response(name, method, url, data=None, **options):
        """Send a request, roll back its changes, and record whether the response has injected or escaped markup."""
        with transaction.atomic():
            response = getattr(client, method)(url, data, follow=True, **options)
            transaction.set_rollback(True)
        if "html" not in response["Content-Type"]:
            assert response["X-Content-Type-Options"] == "nosniff"
            assert "xml" not in response["Content-Type"]
        elif injected_tags := find_injected_tags(response.text):
            injected_tag_by_request[name, method, url] = injected_tags[0]
        elif "&lt;x-h&gt;" in response.text.partition("<main")[2]:  # the page header always has the owner's name
            routes_with_escaped_markup.add(name)

    for name, url, _method in site.list_web_endpoints():
        if name in ("logout", "join"):  # these would end the session
            continue
        query_prefix = url + ("&" if "?" in url else "?")
        inspect_response(name, "get", url)
        inspect_response(name, "get", url, headers={"HX-Request": "true"})
        inspect_response(name, "get", query_prefix + urlencode(markup_inputs))
        inspect_response(name, "get", query_prefix + urlencode({"q": MARKUP}))
        inspect_response(name, "post", url, markup_inputs)
        for query in EXTRA_QUERIES.get(name, ()):
            inspect_response(name, "get", query_prefix + query.format(site=site, markup=quote(MARKUP)))
    for instance in (site.trained_run, site.model, site.domain_lexicon, site.cancelled_run.job):
        inspect_response(type(instance).__name__, "get", instance.get_absolute_url())
    inspect_response("entry", "get", site.build_url("entry").replace(site.entry.key, site.new_entry.key))
    inspect_response("review", "get", f"{site.review.get_absolute_url()}?run={site.trained_run.pk}")
    inspect_response("join", "post", site.build_url("join"), markup_inputs)
    inspect_response("missing", "get", f"/{quote(MARKUP)}/")
    client.post("/language/", {"language": "ar"})  # a translation can put a placeholder in another HTML context
    for name, url, _method in site.list_web_endpoints():
        inspect_response(name, "get", url)

    assert injected_tag_by_request == {}
    assert routes_with_escaped_markup >= ROUTES_WITH_USER_TEXT


def test_html_and_markdown_are_escaped_in_the_data_card_of_a_release(db):
    site = PopulatedSite(MARKUP + " [a](b) *c*")
    with site.dataset.releases.latest("pk").file.open() as file:
        readme = zipfile.ZipFile(file).read("README.md").decode()
    _front_matter, markdown = readme.split("\n---\n", 1)
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    assert find_injected_tags(html) == []
    assert f"<h1>{escapeHtml(site.dataset.name)} v " in html

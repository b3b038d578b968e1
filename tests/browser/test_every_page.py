"""Every page in both languages: axe-core's rules, overflow at a phone's width, and the shortcuts dialog."""

import os
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.browser.client_server import serve_test_client
from tests.populated import Endpoint, PopulatedSite

# Returns the serious and critical violations of `rules`, or by default of every rule except "region",
# which is slow and never serious.
RUN_AXE_SCRIPT = """async rules => {
  const options = rules ? { runOnly: rules } : { rules: { region: { enabled: false } } };
  const { violations } = await axe.run(document, { resultTypes: ["violations"], ...options });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)}`);
}"""
IS_LOADED_SCRIPT = """() => document.fonts.status === "loaded"
  && !document.querySelector(".htmx-request, p.empty[aria-busy], #reference:not(:has(.opblock))")"""
OVERFLOW_SCRIPT = "() => document.documentElement.scrollWidth - document.documentElement.clientWidth"
# Returns the data-key names that the page binds but the shortcuts dialog does not list.
UNDOCUMENTED_KEYS_SCRIPT = """() => {
  const labels = [...document.querySelectorAll("#shortcuts kbd")].filter((key) => key.checkVisibility());
  const listed = labels.flatMap(({ textContent }) => (textContent === "1–9" ? [..."123456789"] : textContent));
  const symbols = { Slash: "/", ShiftSlash: "?", Minus: "−", Equal: "+", Escape: "Esc" };
  const bound = [...document.querySelectorAll("[data-key]")].map(({ dataset }) => dataset.key.split(" ")[0]);
  return [...new Set(bound)].filter((code) => !listed.includes(symbols[code] ?? code.replace(/^(Key|Digit)/, "")));
}"""
# Content that appears only after a click: the route name, the selector to click and the selector that appears.
INTERACTIVE_STATES = [
    ("review", "a.term", "#editor .scale"),
    ("lexicon", "[data-key=KeyE]", ".inline-edit"),
    ("label", "#propose", "#propose-dialog[open]"),
    ("dataset", "main .menu summary", "main .menu[open]"),
    ("home", "header .shortcuts-button", "#shortcuts[open]"),
]
DESKTOP_VIEWPORT = {"width": 1100, "height": 600}
PHONE_VIEWPORT = {"width": 390, "height": 600}


@pytest.fixture(scope="module")
def axe_source():
    path = os.environ.get("ARSA_AXE")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("ARSA_AXE does not name axe-core's axe.min.js")
    return Path(path).read_text()


def find_violations(page):
    """Return the accessibility and overflow violations of `page`, then restore its light scheme and desktop size."""
    page.wait_for_function(IS_LOADED_SCRIPT)
    page.evaluate("document.querySelectorAll('main details:not(.menu)').forEach((item) => (item.open = true))")
    violations = page.evaluate(RUN_AXE_SCRIPT)
    page.emulate_media(color_scheme="dark")
    violations += [f"dark: {violation}" for violation in page.evaluate(RUN_AXE_SCRIPT, ["color-contrast"])]
    page.set_viewport_size(PHONE_VIEWPORT)
    violations += [
        f"phone: {violation}" for violation in page.evaluate(RUN_AXE_SCRIPT, ["scrollable-region-focusable"])
    ]
    if overflow_pixels := page.evaluate(OVERFLOW_SCRIPT):
        violations.append(f"phone: {overflow_pixels} px too wide")
    page.set_viewport_size(DESKTOP_VIEWPORT)
    page.emulate_media(color_scheme="light")
    return violations


def find_shortcut_violations(page):
    """Return a violation if ? does not open the shortcuts dialog, or for each bound key that it omits."""
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    if not page.locator("#shortcuts").is_visible():
        return ["? does not open the shortcuts dialog"]
    return [f"the shortcuts dialog omits {code}" for code in page.evaluate(UNDOCUMENTED_KEYS_SCRIPT)]


@pytest.fixture
def create_site_page(browser, db):
    """Return a function that opens a page in `language`, logged in as the owner of `site`."""
    with ExitStack() as stack:

        def create_page(site, language):
            url = stack.enter_context(serve_test_client(site.create_client()))
            context = browser.new_context(base_url=url, locale=language, viewport=DESKTOP_VIEWPORT)
            return stack.enter_context(context).new_page()

        yield create_page


@pytest.mark.parametrize("language", ["en", "ar"])
def test_no_page_has_a_serious_violation(create_site_page, axe_source, language):
    site = PopulatedSite()
    page = create_site_page(site, language)
    violations_by_page = defaultdict(list)
    page.add_init_script(axe_source)
    page.on("pageerror", lambda error: violations_by_page[page.url].append(str(error)))
    endpoints = [*site.list_pages(), Endpoint("not_found", "/nothing/")]
    for name, url, _ in endpoints:
        if (name, language) == ("api_docs", "ar"):  # Swagger UI is only in English
            continue
        assert page.goto(url).headers["content-language"] == language
        violations_by_page[name] += find_violations(page)
        if language == "ar":  # the shortcuts are the same in both languages
            violations_by_page[name] += find_shortcut_violations(page)
    for name, trigger_selector, result_selector in INTERACTIVE_STATES:
        page.goto(site.build_url(name))
        page.click(trigger_selector)
        page.wait_for_selector(result_selector)
        violations_by_page[result_selector] += find_violations(page)
    assert len(endpoints) > 50
    assert {name: violations for name, violations in violations_by_page.items() if violations} == {}


def test_violations_are_detected_on_a_broken_page(browser, axe_source):
    page = browser.new_page()
    page.set_content("<html lang=en><title>x</title><main><input><p style='width: 500px; color: #ddd'>Pale</p></main>")
    page.add_script_tag(content=axe_source)
    violations = [violation.partition(": <")[0] for violation in find_violations(page)]
    page.close()
    assert violations == ["color-contrast", "label", "dark: color-contrast", "phone: 118 px too wide"]

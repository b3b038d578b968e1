"""User actions that several browser tests perform."""

from playwright.sync_api import expect

from benchmarks.server import PASSWORD

# The labelling page ignores a key that is pressed within 200 ms of a review appearing.
READING_TIME_MS = 220


def import_file(page, section, path, name):
    """Import `path` as `name` into `section` ("datasets" or "lexicons"), and return the new object's URL."""
    page.goto(f"/{section}/import/")
    page.set_input_files("[name=file]", path)
    page.click("main button")
    page.fill("[name=name]", name)
    page.click("[name=start]")
    expect(page.locator("h1")).to_have_text(name)
    return page.url


def start_run(page, dataset_name, lexicon_name, method="hybrid", preset="paper"):
    page.goto("/runs/new/")
    page.select_option("[name=dataset]", label=dataset_name)
    page.select_option("[name=lexicon]", label=lexicon_name)
    page.select_option("[name=preset]", preset)
    page.check(f"[name=method][value={method}]")
    page.click("#run button:text-is('Run')")


def invite_user(admin_page, create_user_page, username, role="annotator"):
    """Create a user with `role` through an invitation link, and return that user's page."""
    admin_page.goto("/people/")
    admin_page.check(f"form[action='/people/'] [value={role}]")
    admin_page.click("text=Create link")
    return create_user_page(admin_page.input_value("#new-link"), username)


def submit_admin_login(page):
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", PASSWORD)
    page.click("main button")


def press_key(page, code, key="", shift=False):
    """Wait `READING_TIME_MS`, then press the physical key `code` on a layout where it types the character `key`."""
    page.wait_for_timeout(READING_TIME_MS)
    event = {"code": code, "key": key, "shiftKey": shift, "bubbles": True, "cancelable": True}
    page.evaluate("event => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', event))", event)


def wait_for_htmx(page):
    """Wait until no htmx request is in flight."""
    expect(page.locator(".htmx-request")).to_have_count(0)


def parse_integer(locator):
    return int(locator.inner_text().replace(",", ""))

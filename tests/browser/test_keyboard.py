"""Keyboard navigation and focus restoration."""

from playwright.sync_api import expect

from tests.browser.actions import press_key, wait_for_htmx


def test_error_is_corrected_by_keyboard_alone_without_losing_the_focus(page):
    keyboard = page.keyboard
    page.goto("/runs/1/predictions/?wrong=1")
    keyboard.press("Tab")
    expect(page.locator(".skip-link")).to_be_focused()
    keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()

    page.focus("select[name=truth]")
    with page.expect_navigation():
        keyboard.press("ArrowDown")
    expect(page.locator("select[name=truth]")).to_be_focused()
    keyboard.press("Escape")
    page.locator("tr:has([data-key=KeyE])").first.focus()
    with page.expect_navigation():
        press_key(page, "KeyO", "خ")

    term = page.locator("#terms a[data-key]").first
    keyboard.press(term.get_attribute("data-key"))
    expect(page.locator("#editor .scale :checked")).to_be_focused()
    keyboard.press("ArrowRight")
    expect(page.locator("#effect")).to_contain_text("Would fix")
    with page.expect_response("**/reviews/*/?*"):
        keyboard.press("Enter")
    expect(page.locator("#editor")).to_contain_text("Saved as revision")
    expect(page.locator("#editor")).to_be_focused()
    wait_for_htmx(page)
    keyboard.press("Escape")
    expect(page.locator("#breakdown a:focus")).to_have_count(1)

    page.fill("#notes input", "Sarcasm")
    keyboard.press("Enter")
    expect(page.locator("#notes p")).to_contain_text("Sarcasm")
    expect(page.locator("#notes input")).to_be_focused()

    # The shortcuts dialog opens on an Arabic keyboard layout, and can disable the shortcuts.
    keyboard.press("Escape")
    press_key(page, "Slash", "؟", shift=True)
    expect(page.locator("#shortcuts")).to_contain_text("Next and previous review")
    page.uncheck("#use-shortcuts")
    keyboard.press("Escape")
    keyboard.press("?")
    expect(page.locator("#shortcuts")).to_be_hidden()

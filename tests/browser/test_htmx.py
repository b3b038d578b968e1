"""Page behaviour that depends on htmx: partial swaps, error notices, polling and redirects."""

import re

from playwright.sync_api import expect

from tests.browser.actions import import_file, press_key, start_run, submit_admin_login, wait_for_htmx

LEXICON_URL = "/lexicons/3/"
SEARCH_PATTERN = "**/lexicons/3/?q=*"
TERM = "ممتاز"
NOTICES_BY_STATUS = {
    500: "Something went wrong",
    404: "The server rejected the request",
    503: "The server cannot be reached",
    507: "disk is full",
}


def record_requests(page, url_pattern):
    """Return a list that receives each later request whose URL matches the regular expression `url_pattern`."""
    requests = []

    def record_request(request):
        if re.search(url_pattern, request.url):
            requests.append(request)

    page.on("request", record_request)
    return requests


def hold_requests(page, url_pattern):
    """Return a list that receives the route of each request for `url_pattern`. The test must continue the routes."""
    routes = []
    page.route(url_pattern, lambda route: routes.append(route))
    return routes


def wait_for_length(page, items, length):
    for _ in range(1_800):
        if len(items) >= length:
            return
        page.wait_for_timeout(50)
    raise TimeoutError(f"Expected {length} items, got {len(items)}.")


def test_htmx_is_initialised_before_the_load_event(page):
    page.clock.install(time=0)
    page.clock.pause_at(60)  # no timer fires, including the one that htmx initialises on
    page.goto(LEXICON_URL)
    assert page.locator("form[hx-get][data-htmx-powered]").count() == 1


def test_error_response_shows_a_notice_and_changes_neither_the_content_nor_the_url(page):
    url = page.goto(LEXICON_URL).url
    notice = page.locator("#request-error")
    results_html = page.inner_html("#results")
    for status, message in NOTICES_BY_STATUS.items():
        page.route(SEARCH_PATTERN, lambda route, _, status=status: route.fulfill(status=status, body="<p>Error</p>"))
        page.fill("[name=q]", str(status))
        expect(notice).to_contain_text(message)
        expect(notice).to_be_visible()
        wait_for_htmx(page)
        assert page.inner_html("#results") == results_html
        assert page.url == url

    page.unroute(SEARCH_PATTERN)
    page.fill("[name=q]", TERM)
    expect(notice).to_be_hidden()
    expect(page.locator("tbody a.ar").first).to_have_text(TERM)


def test_stopped_server_shows_the_offline_notice_and_keeps_the_content(page, server):
    page.goto(LEXICON_URL)
    results_html = page.inner_html("#results")
    server.__exit__()
    page.fill("[name=q]", TERM)
    expect(page.locator("#request-error")).to_contain_text("The server cannot be reached")
    wait_for_htmx(page)
    assert page.inner_html("#results") == results_html


def test_search_replaces_only_the_results_and_updates_the_url(page):
    for url in (LEXICON_URL, "/datasets/1/"):
        page.goto(url)
        page.fill("[name=q]", "jxq")
        expect(page.locator("#results")).to_contain_text("No matching")
        expect(page).to_have_url(re.compile(r"\?q=jxq"))
        expect(page.locator("h1")).to_have_count(1)
    expect(page.locator("#results b")).to_have_text("0")

    page.goto("/")
    page.go_back()
    expect(page.locator("[type=search]")).to_have_value("jxq")
    expect(page.locator("h1")).to_have_count(1)


def test_superseded_search_is_aborted_without_a_notice_and_a_slow_one_does_not_time_out(page):
    page.clock.install()
    page.goto(LEXICON_URL)
    routes = hold_requests(page, SEARCH_PATTERN)
    page.fill("[name=q]", "jxq")
    wait_for_length(page, routes, 1)
    with page.expect_event("requestfailed"):
        page.fill("[name=q]", TERM)
    wait_for_length(page, routes, 2)
    page.clock.fast_forward("10:00")
    assert page.is_hidden("#request-error")
    routes[1].continue_()
    expect(page.locator("tbody a.ar").first).to_have_text(TERM)


def test_expired_session_redirects_to_the_login_page_and_back(page):
    url = page.goto(LEXICON_URL).url
    page.context.clear_cookies(name="arsa_session")
    page.fill("[name=q]", TERM)
    expect(page.locator("h1")).to_have_text("Log in")
    submit_admin_login(page)
    expect(page).to_have_url(url)


def test_agreement_page_stops_polling_when_the_report_is_ready(page):
    page.click("text=Start labelling")
    expect(page.locator("#label-count")).to_have_text("0")
    press_key(page, "Digit1")
    expect(page.locator("#label-count")).to_have_text("1")

    polls = record_requests(page, r"/agreement/\?job=")
    page.goto(page.url.replace("/label/", "/agreement/"))
    expect(page.locator("#report:not([hx-get])")).to_contain_text("By label")
    poll_count = len(polls)
    page.wait_for_timeout(1_500)  # more than three polling intervals
    assert len(polls) == poll_count > 0


def test_polling_stops_while_the_result_of_a_job_loads(page):
    routes = hold_requests(page, "**/runs/2/")
    polls = record_requests(page, r"/jobs/\d+/$")
    start_run(page, "Demo reviews", "Team lexicon", "lexicon", "standard")
    wait_for_length(page, routes, 1)
    poll_count = len(polls)
    page.wait_for_timeout(1_500)  # five polling intervals
    assert (len(polls), len(routes)) == (poll_count, 1)
    routes[0].continue_()
    expect(page.locator("#run-accuracy")).to_be_visible()


def test_double_click_sends_one_request(page):
    page.goto("/runs/1/predictions/?wrong=1")
    button = page.locator("button:text('Send to adjudication')").first
    posts = record_requests(page, re.escape(button.get_attribute("hx-post")))
    button.evaluate("button => { button.click(); button.click(); }")
    expect(page.locator("#predictions")).to_contain_text("pending adjudication")
    wait_for_htmx(page)
    assert len(posts) == 1


def test_panel_filters_and_pagination_replace_only_the_panel(page, tmp_path):
    path = tmp_path / "reviews.csv"
    rows = [f"{TERM} {index},{label}" for index, label in enumerate(["positive", "negative"] * 20)]
    path.write_text("\n".join(["text,label", *rows]))
    import_file(page, "datasets", path, "Reviews")
    start_run(page, "Reviews", "Team lexicon", "lexicon", "standard")
    page.click(".tabs >> text=Words")
    page.click(f".cloud a:text('{TERM}') >> nth=0")
    panel = page.locator("#concordance")
    panel.get_by_role("button", name="Next").click()
    expect(panel.locator(".pager")).to_contain_text("Page 2")
    panel.locator("a.chip", has_text="negative").click()
    expect(panel.locator("a.chip[aria-current]")).to_have_text("negative")
    expect(page.locator(".paginated")).to_have_count(1)


def test_typing_a_new_term_updates_its_preview(page):
    page.goto("/datasets/1/suggestions/")
    page.click("aside a.chip >> nth=0")
    page.check("#editor [name=score][value='5']")
    expect(page.locator("#effect")).to_contain_text("Would fix")
    page.locator("#editor [name=term]").press_sequentially("jxq")
    expect(page.locator("#effect .impact")).to_have_text("Would fix 0 and break 0")
    expect(page.locator("#editor [name=term]")).to_be_focused()


def test_escape_cancels_a_row_edit(page):
    page.goto(LEXICON_URL)
    row = page.locator("tbody tr").first
    row_text = row.inner_text()
    row.locator("[data-key=KeyE]").click()
    expect(row.locator("[name=score]")).to_be_focused()
    page.keyboard.press("Escape")
    expect(row).to_have_text(row_text, use_inner_text=True)
    expect(row).to_be_focused()

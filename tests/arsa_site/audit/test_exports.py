"""The audit events of downloads and commands."""

from arsa_site.audit.models import Event
from tests.annotation.conftest import run_command  # noqa: F401
from tests.populated import PopulatedSite


def test_every_download_from_a_page_or_the_api_is_logged_and_no_other_read_is(db):
    site = PopulatedSite()
    client = site.create_client()
    Event.objects.all().delete()
    download_urls = [
        endpoint.url
        for endpoint in site.list_web_endpoints() + site.list_api_endpoints()
        if endpoint.method == "get" and client.get(endpoint.url).streaming
    ]
    assert len(download_urls) >= 12
    events = Event.objects.order_by("pk")
    expected_rows = [("export", site.owner.pk, url) for url in download_urls]
    assert list(events.values_list("action", "actor", "source")) == expected_rows
    assert f"{site.dataset}.csv" in events.values_list("subject", flat=True)


def test_an_export_is_logged_with_its_arabic_name_and_options_unless_it_is_forbidden(admin, linguist, create_dataset):
    dataset = create_dataset("text\nرائع", "آراء")
    url = f"/datasets/{dataset.pk}/export/?format=csv&labels=both&real_names=on"
    linguist.get(url)
    admin.get(url)
    assert list(Event.objects.values_list("actor", "subject", "source")) == [(admin.user.pk, "آراء.csv", url)]


def test_commands_log_their_exports_and_undone_imports(run_command, create_dataset, team_lexicon):  # noqa: F811
    create_dataset("text\nرائع\n")
    run_command("export_reviews", "Reviews", "-o", "r.csv")
    run_command("export_lexicon", team_lexicon.name, "-o", "l.csv")
    run_command("undo_import", "Reviews")
    expected_events = ["export r.csv", "export l.csv", "undo_import Reviews: reviews.csv"]
    assert [str(event) for event in Event.objects.order_by("pk")] == expected_events

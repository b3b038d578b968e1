"""The audit log page."""

from datetime import timedelta

from django.utils import timezone

from arsa_site.audit import log
from arsa_site.audit.models import Action, Event


def test_the_page_filters_by_action_user_subject_and_date_and_is_paginated(admin, linguist):
    log.record_event(Action.DELETE, "Cars 100%\0", actor=linguist.user)
    Event.objects.update(created=timezone.now() - timedelta(days=3))
    for number in range(51):
        log.record_event(Action.EXPORT, f"{number}.csv", actor=admin.user)

    def list_subjects(**query):
        return [event.subject for event in admin.get("/audit/", query).context["page"].items]

    yesterday = timezone.localdate() - timedelta(days=1)
    for query in ({"act": "delete"}, {"by": linguist.user.pk}, {"q": "%"}, {"until": yesterday}):
        assert list_subjects(**query) == ["Cars 100%"]
    assert list_subjects(since=yesterday)[0] == "50.csv"
    assert list_subjects(since=yesterday, page=2) == ["0.csv"]
    assert "valid date" in admin.get("/audit/", {"since": "soon"}).text

"""The form that filters the audit log."""

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from arsa_site.accounts.models import User
from arsa_site.audit.models import Action, Event

_DATE_WIDGET = forms.DateInput({"type": "date"})
_LOOKUPS_BY_FIELD = {
    "q": "subject__icontains",
    "act": "action",
    "by": "actor",
    "since": "created__date__gte",
    "until": "created__date__lte",
}


class EventFilterForm(forms.Form):
    """The filters of the audit log. The field names are the query parameters of the page and the API."""

    q = forms.CharField(label=_("Search"), required=False, max_length=200)
    act = forms.ChoiceField(label=_("Action"), required=False, choices=[("", _("Any action")), *Action.choices])
    by = forms.ModelChoiceField(
        User.objects.order_by("username"), label=_("User"), required=False, empty_label=_("Any user")
    )
    since = forms.DateField(label=_("Start date"), required=False, widget=_DATE_WIDGET)
    until = forms.DateField(label=_("End date"), required=False, widget=_DATE_WIDGET)

    def filter_events(self) -> QuerySet[Event]:
        """Return the matching events, newest first, or no events if a filter is invalid."""
        if not self.is_valid():
            return Event.objects.none()
        conditions = {_LOOKUPS_BY_FIELD[name]: value for name, value in self.cleaned_data.items() if value}
        return Event.objects.filter(**conditions).select_related("actor").order_by("-pk")

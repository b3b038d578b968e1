"""API endpoints for the entries and flags of a lexicon."""

from dataclasses import replace
from typing import Any

from django.http import Http404
from django.utils.translation import gettext
from rest_framework.request import Request
from rest_framework.response import Response

from arsa_site.accounts.access import ALL_ROLES, ANALYST_ROLES
from arsa_site.accounts.models import Role
from arsa_site.api.base import NO_CONTENT_RESPONSE, declare_endpoint, validate_form
from arsa_site.core.errors import InputError
from lexicon.api import serializers
from lexicon.api.lexicons import LexiconScopedViewSet
from lexicon.api.serializers import (
    EntryInput,
    EntryOutput,
    FlagOutput,
    FlagQuery,
    SaveResultJSON,
    SaveResultOutput,
    serialise_save_result,
)
from lexicon.checks.flags import Flag
from lexicon.edits import Edit, apply_rewrites
from lexicon.entries import Entry, Form, deduplicate_forms
from lexicon.forms.entries import EntryForm
from lexicon.forms.table import BulkForm
from lexicon.models import Action
from lexicon.services import change_sets
from lexicon.services.proposals import save_or_propose
from lexicon.services.workbench import Workbench, list_datasets
from lexicon.views.shared import get_entry_or_404


class EntriesViewSet(LexiconScopedViewSet):
    """Search, create, update and delete the entries of a lexicon."""

    lookup_url_kwarg = "key"
    lookup_value_regex = "[0-9a-f]{16}(?:-[0-9]+)?"

    @declare_endpoint(ALL_ROLES, EntryOutput(many=True), query=serializers.EntryQuery)
    def list(self, request: Request, lexicon: str) -> Response:
        """Search the current entries, including inherited ones"""
        workbench = self.get_workbench()
        return self.paginate(EntryOutput, workbench.search_entries(**self.parse_query(serializers.EntryQuery)))

    @declare_endpoint(ALL_ROLES, EntryOutput)
    def retrieve(self, request: Request, lexicon: str, key: str) -> Response:
        """Get an entry"""
        return Response(EntryOutput(get_entry_or_404(self.get_workbench(), key)).data)

    @declare_endpoint(ALL_ROLES, {201: SaveResultOutput}, body=EntryInput)
    def create(self, request: Request, lexicon: str) -> Response:
        """Create an entry, or propose it if you are not a linguist"""
        return Response(self._save_entry(self.get_workbench(), None, self.parse_body(EntryInput)), 201)

    @declare_endpoint(ALL_ROLES, SaveResultOutput, body=EntryInput)
    def partial_update(self, request: Request, lexicon: str, key: str) -> Response:
        """Update an entry, or propose the update if you are not a linguist"""
        workbench = self.get_workbench()
        entry = get_entry_or_404(workbench, key)
        return Response(self._save_entry(workbench, entry, self.parse_body(EntryInput, partial=True)))

    @declare_endpoint([Role.LINGUIST], {200: SaveResultOutput})
    def destroy(self, request: Request, lexicon: str, key: str) -> Response:
        """Delete an entry"""
        workbench = self.get_workbench()
        return self.save_edits(workbench.lexicon, [Edit(get_entry_or_404(workbench, key), None)], Action.EDIT)

    @declare_endpoint([Role.LINGUIST], SaveResultOutput, body=serializers.BulkInput, route="POST bulk")
    def edit_in_bulk(self, request: Request, lexicon: str) -> Response:
        """Apply one change to many entries, as one change set"""
        workbench = self.get_workbench()
        body = self.parse_body(serializers.BulkInput)
        form = BulkForm(body)
        validate_form(form)
        keys = [get_entry_or_404(workbench, key).key for key in body["keys"]]
        edits = apply_rewrites(workbench.snapshot, [dict.fromkeys(keys, form.rewrite)])
        return self.save_edits(workbench.lexicon, edits, Action.BULK, reason=body["reason"])

    def _save_entry(self, workbench: Workbench, entry: Entry | None, body: dict[str, Any]) -> SaveResultJSON:
        """Save or propose `body` as an update of `entry`, or as a new entry if it is None. Return the response data.

        `body` is validated by `EntryForm`, with the entry's current values for the fields that it omits.
        """
        unbound_form = EntryForm(None, entry, initial=None if entry else {"kind": "sentiment"})
        form = EntryForm({field.name: field.initial for field in unbound_form} | body, entry)
        edit = form.validate_edit(workbench)
        validate_form(form)
        assert edit is not None
        # The API has a structured list of forms, which replaces the comma-separated lists of `EntryForm`.
        if "forms" in body:
            # Validate each form again, because a partial update skips the defaults of nested fields.
            forms = tuple(Form(**serializers.FormSerializer().run_validation(values)) for values in body["forms"])
        else:
            forms = entry.forms if entry else ()
        updated = replace(edit.entry, forms=deduplicate_forms(edit.entry.term, forms))
        result = save_or_propose(
            lexicon=workbench.lexicon, edit=Edit(entry, updated), author=self.user, reason=body.get("reason", "")
        )
        return serialise_save_result(result, key=updated.key)


class FlagsViewSet(LexiconScopedViewSet):
    """List, fix, dismiss and restore the flags of a lexicon."""

    lookup_value_regex = "[0-9a-f]{16}"

    @declare_endpoint(ANALYST_ROLES, FlagOutput(many=True), query=FlagQuery)
    def list(self, request: Request, lexicon: str) -> Response:
        """List the open flags with their fixes"""
        workbench = self._get_workbench_with_dataset()
        flags = workbench.list_open_flags(self.parse_query(FlagQuery).get("check", ""))
        flags.sort(key=lambda flag: (flag.spelling, flag.id))
        return self.paginate(FlagOutput, flags, workbench=workbench)

    @declare_endpoint(
        [Role.LINGUIST], SaveResultOutput, body=serializers.FixInput, query=FlagQuery, route="POST {id}/fix"
    )
    def fix(self, request: Request, lexicon: str, pk: str) -> Response:
        """Apply one of a flag's fixes"""
        workbench = self._get_workbench_with_dataset()
        flag = _get_flag_or_404(workbench, pk)
        edits = workbench.find_fix_edits(flag, self.parse_body(serializers.FixInput)["fix"])
        if edits is None:
            raise InputError(change_sets.STALE_EDITS_ERROR)
        return self.save_edits(workbench.lexicon, edits, Action.FIX, reason=f"{gettext(flag.check.title)}: {flag.term}")

    @declare_endpoint([Role.LINGUIST], NO_CONTENT_RESPONSE, query=FlagQuery, route="POST {id}/dismiss")
    def dismiss(self, request: Request, lexicon: str, pk: str) -> Response:
        """Dismiss a flag as a false positive"""
        workbench = self._get_workbench_with_dataset()
        workbench.dismiss_flag(_get_flag_or_404(workbench, pk), self.user)
        return Response(status=204)

    @declare_endpoint([Role.LINGUIST], NO_CONTENT_RESPONSE, route="POST {id}/restore")
    def restore(self, request: Request, lexicon: str, pk: str) -> Response:
        """Restore a dismissed flag"""
        self.get_workbench().restore_flag(pk)
        return Response(status=204)

    def _get_workbench_with_dataset(self) -> Workbench:
        """Return the workbench with the optional `dataset` query parameter. Raise Http404 for an unknown dataset."""
        dataset_id = self.parse_query(FlagQuery).get("dataset")
        if dataset_id and dataset_id not in dict(list_datasets()):
            raise Http404
        return self.get_workbench(dataset_id)


def _get_flag_or_404(workbench: Workbench, flag_id: str) -> Flag:
    if flag := workbench.find_flag(flag_id):
        return flag
    raise Http404

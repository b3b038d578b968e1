"""The API for listing, accepting and rejecting a dataset's suggested lexicon edits."""

from dataclasses import replace

from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.api.scoring import ScoringOptions
from analysis.context import ScoringContext
from analysis.forms.edits import NEW_DOMAIN_LEXICON, SuggestionForm
from analysis.suggestions import suggestion_queue
from annotation.api.datasets import DatasetScopedViewSet
from arsa_site.accounts.access import ANALYST_ROLES
from arsa_site.accounts.models import Role
from arsa_site.api.base import NO_CONTENT_RESPONSE, declare_endpoint, validate_form
from lexicon.api.serializers import EditOutput, SaveResultOutput, build_score_field, serialise_save_result

MAX_SUGGESTIONS = 20


class SuggestionOutput(serializers.Serializer):
    """A suggested edit, with the numbers of working reviews that it occurs in, would fix and would break."""

    edit = EditOutput()
    reviews = serializers.IntegerField()
    fixes = serializers.IntegerField()
    breaks = serializers.IntegerField()
    offer = serializers.CharField(help_text="A signed token. Send it to accept or reject the suggestion")
    target = serializers.CharField(
        help_text="The recommended lexicon to save to: its ID, or `domain` for a new domain lexicon"
    )


class SuggestionInput(serializers.Serializer):
    """The suggestion to accept or reject, identified by its `offer` token."""

    offer = serializers.CharField()
    score = build_score_field(required=False, help_text="Default: the suggested score")
    target = serializers.CharField(
        required=False, help_text="The ID of the lexicon to save to. Default: the dataset's domain lexicon"
    )


class SuggestionsViewSet(DatasetScopedViewSet):
    """The lexicon edits that are suggested for a dataset."""

    @declare_endpoint(ANALYST_ROLES, SuggestionOutput(many=True), query=ScoringOptions)
    def list(self, request: Request, dataset: str) -> Response:
        """List the edits that would fix the most working reviews"""
        scoring_context = self._resolve_scoring_context()
        rows = [
            {
                "edit": suggestion.edit,
                "reviews": suggestion.review_count,
                "fixes": len(suggestion.impact.fixed),
                "breaks": len(suggestion.impact.broken),
                **SuggestionForm.from_suggestion(suggestion, scoring_context).initial,  # "offer" and "target"
            }
            for suggestion in suggestion_queue.list_suggestions(scoring_context, MAX_SUGGESTIONS)
        ]
        return self.paginate(SuggestionOutput, rows)

    @declare_endpoint(
        [Role.LINGUIST], SaveResultOutput, body=SuggestionInput, query=ScoringOptions, route="POST accept"
    )
    def accept(self, request: Request, dataset: str) -> Response:
        """Accept a suggested edit"""
        scoring_context = self._resolve_scoring_context()
        form = self._parse_suggestion(scoring_context)
        target = form.cleaned_data["target"]
        change_set = suggestion_queue.accept_suggestion(scoring_context, form.edit, target, self.user)
        return Response(serialise_save_result(change_set))

    @declare_endpoint(
        [Role.LINGUIST], NO_CONTENT_RESPONSE, body=SuggestionInput, query=ScoringOptions, route="POST reject"
    )
    def reject(self, request: Request, dataset: str) -> Response:
        """Reject a suggestion, which excludes its term from this dataset's suggestions"""
        scoring_context = self._resolve_scoring_context()
        suggestion_queue.reject_suggestion(scoring_context, self._parse_suggestion(scoring_context).edit, self.user)
        return Response(status=status.HTTP_204_NO_CONTENT)

    def _resolve_scoring_context(self) -> ScoringContext:
        """Return the dataset's context with the query's lexicon and preset, and with any domain lexicon applied."""
        query = self.parse_query(ScoringOptions)
        scoring_context = ScoringContext.from_dataset(self.get_dataset(), query.get("lexicon"))
        return replace(scoring_context, preset=query.get("preset", scoring_context.preset)).apply_domain_lexicon()

    def _parse_suggestion(self, scoring_context: ScoringContext) -> SuggestionForm:
        """Return the validated form for the request body, with defaults for its optional `score` and `target`."""
        body = self.parse_body(SuggestionInput)
        suggested_edit = SuggestionForm(body, scoring_context).suggested_edit
        defaults = {
            "score": suggested_edit.entry.score if suggested_edit else 0,
            "target": str(scoring_context.lexicon.pk) if scoring_context.uses_domain_lexicon else NEW_DOMAIN_LEXICON,
        }
        form = SuggestionForm(defaults | body, scoring_context)
        validate_form(form)
        return form

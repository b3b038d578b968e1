"""The API for scoring texts with a lexicon."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.context import ScoringContext, load_presets
from analysis.engine.presets import STANDARD, Preset
from analysis.forms.scoring import MAX_TEXT_LENGTH
from analysis.runs import exports
from arsa_site.accounts.access import ALL_ROLES
from arsa_site.api.base import BaseViewSet, RelatedIdField, declare_endpoint
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from lexicon.models import Lexicon
from lexicon.services.builtin_lexicons import get_default_lexicon

MAX_TEXTS = 10_000


class ScoringOptions(serializers.Serializer):
    """The lexicon and preset to score with."""

    lexicon = RelatedIdField(queryset=Lexicon.objects.filter_ready(), required=False)
    preset = serializers.CharField(
        required=False, help_text="`standard`, `paper`, `ordinal`, or the name of a saved preset"
    )

    def validate_preset(self, name: str) -> Preset:
        presets = load_presets()
        if name not in presets:
            raise InputError(_("The preset must be one of: %(names)s."), names=", ".join(presets))
        return presets[name]


def build_texts_field() -> serializers.ListField:
    """Return a field for a batch of texts. Whitespace is preserved, so that character offsets stay valid."""
    text_field = serializers.CharField(max_length=MAX_TEXT_LENGTH, allow_blank=True, trim_whitespace=False)
    return serializers.ListField(child=text_field, min_length=1, max_length=MAX_TEXTS)


class TextsInput(ScoringOptions):
    """The texts to score, with an optional lexicon and preset."""

    texts = build_texts_field()


class TermOutput(serializers.Serializer):
    """A matched term. `start` and `end` are character offsets, and `adds` is its contribution to the text's score."""

    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    entry = serializers.CharField()
    score = serializers.FloatField()
    adds = serializers.FloatField()
    rules = serializers.ListField(child=serializers.CharField())


class ScoreOutput(serializers.Serializer):
    """The score, polarity, features and matched terms of one text."""

    score = serializers.FloatField()
    label = serializers.CharField()
    features = serializers.DictField(child=serializers.FloatField())
    terms = TermOutput(many=True)


class ScoresOutput(serializers.Serializer):
    """One result for each text, in the order of the request."""

    results = ScoreOutput(many=True)


class ScoreViewSet(BaseViewSet):
    """Lexicon scores of texts that are not stored."""

    @declare_endpoint(ALL_ROLES, ScoresOutput, body=TextsInput)
    def create(self, request: Request) -> Response:
        """Score a batch of texts, with the features and breakdown of each"""
        body = self.parse_body(TextsInput)
        lexicon = body.get("lexicon") or get_default_lexicon()
        matcher = ScoringContext(None, lexicon, body.get("preset", STANDARD)).matcher
        return Response({"results": list(exports.iter_score_records(body["texts"], matcher))})

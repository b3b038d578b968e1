"""Serializers for the requests and responses of the lexicon API. Their docstrings appear in the OpenAPI schema."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, cast

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from arsa_site.api.base import FileInput, MessageField, RelatedIdField, build_choice_field, build_id_field
from lexicon.checks.findings import CHECKS
from lexicon.checks.flags import Flag
from lexicon.edits import hash_edits
from lexicon.entries import CHOICES, MAX_SCORE, MAX_TERM_LENGTH, MIN_SCORE, Relation
from lexicon.models import ChangeSet, Lexicon, Proposal, Release
from lexicon.services import exports


def build_score_field(**options: Any) -> serializers.IntegerField:
    """Return a field for an integer from `MIN_SCORE` to `MAX_SCORE`."""
    return serializers.IntegerField(min_value=MIN_SCORE, max_value=MAX_SCORE, **options)


class ReasonInput(serializers.Serializer):
    """The optional reason for a change."""

    reason = serializers.CharField(max_length=500, default="", allow_blank=True)


class LexiconOutput(serializers.ModelSerializer):
    """A lexicon and the number of its current revision."""

    class Meta:
        model = Lexicon
        fields = ["id", "name", "source", "terms", "parent", "builtin", "revision", "created"]


class LexiconInput(serializers.Serializer):
    """The name, parent, source and terms of use of a new lexicon."""

    name = serializers.CharField(max_length=120)
    parent = RelatedIdField(queryset=Lexicon.objects.filter_ready(), required=False)
    source = serializers.CharField(max_length=300, default="", allow_blank=True)
    terms = serializers.CharField(max_length=300, default="", allow_blank=True)


class LexiconFileInput(FileInput, LexiconInput):
    """A lexicon file to import. Columns that are not specified are inferred."""

    into = RelatedIdField(
        queryset=Lexicon.objects.filter_editable(),
        required=False,
        help_text="The lexicon to import into. By default, a new lexicon is created",
    )
    overwrite = serializers.BooleanField(
        default=False, help_text="With `into`, also reverse signs and overwrite users' edits"
    )
    term_column = serializers.CharField(default="", allow_blank=True)
    score_column = serializers.CharField(default="", allow_blank=True)
    polarity_column = serializers.CharField(default="", allow_blank=True)


class LexiconExportQuery(serializers.Serializer):
    """The format and revision of an export."""

    format = build_choice_field(exports.FILE_EXTENSIONS, "csv")
    revision = serializers.CharField(
        default="", help_text="A revision number or `release-ID`. By default, the current revision"
    )


class FormSerializer(serializers.Serializer):
    """An inflection, variant, synonym or antonym of an entry's head word."""

    text = serializers.CharField(max_length=MAX_TERM_LENGTH)
    relation = build_choice_field(Relation, Relation.SYNONYM.value)
    confirmed = serializers.BooleanField(default=True)


class EntryInput(ReasonInput):
    """The values of a new or updated entry. `forms`, if provided, replaces all existing forms."""

    term = serializers.CharField(max_length=MAX_TERM_LENGTH)
    score = build_score_field()
    kind = build_choice_field(CHOICES["kind"])
    pos = build_choice_field(["", *CHOICES["pos"]])
    dialect = build_choice_field(["", *CHOICES["dialect"]])
    emotion = build_choice_field(["", *CHOICES["emotion"]])
    note = serializers.CharField(required=False, allow_blank=True, max_length=20_000)
    forms = FormSerializer(many=True, required=False, max_length=2_000)
    version = serializers.CharField(
        required=False, help_text="If provided, the update fails unless this is the entry's current `version`"
    )


class EntryOutput(serializers.Serializer):
    """An entry. `version` is a hash that changes whenever the entry does."""

    key = serializers.CharField()
    term = serializers.CharField()
    kind = serializers.CharField()
    pos = serializers.CharField()
    dialect = serializers.CharField()
    emotion = serializers.CharField()
    note = serializers.CharField()
    origin = serializers.CharField()
    version = serializers.CharField()
    score = serializers.IntegerField()
    forms = FormSerializer(many=True)


class EntryQuery(serializers.Serializer):
    """The filters and order of an entry search."""

    q = serializers.CharField(required=False, max_length=MAX_TERM_LENGTH, help_text="A word, in any spelling")
    score = build_choice_field(["positive", "negative", *range(MIN_SCORE, MAX_SCORE + 1)])
    kind = build_choice_field(CHOICES["kind"])
    pos = build_choice_field(CHOICES["pos"])
    dialect = build_choice_field(CHOICES["dialect"])
    emotion = build_choice_field(CHOICES["emotion"])
    origin = build_choice_field(CHOICES["origin"])
    flag = build_choice_field(["any", *CHECKS])
    only = build_choice_field(["own", "unconfirmed"])
    order = build_choice_field(["score", "-score"])


class BulkInput(ReasonInput):
    """One change to apply to the entries with `keys`."""

    keys = serializers.ListField(child=serializers.CharField(), max_length=100_000)
    change = serializers.CharField(
        help_text="`score:-2`, `pos:noun`, `dialect:…`, `emotion:…`, `flip:`, `confirm:`, `reject:` or `delete:`"
    )


class EditOutput(serializers.Serializer):
    """A change to one entry. `before` is null for an addition, and `after` for a deletion."""

    before = EntryOutput(allow_null=True)
    after = EntryOutput(allow_null=True)


class ChangeSetOutput(serializers.ModelSerializer):
    """One revision of a lexicon. `size` is the number of edited entries."""

    author = serializers.StringRelatedField(allow_null=True)

    class Meta:
        model = ChangeSet
        fields = ["lexicon", "revision", "action", "author", "reason", "size", "created"]
        extra_kwargs = {"size": {"source": "edit_count"}}


class ProposalOutput(serializers.ModelSerializer):
    """An edit by a user who is not a linguist, with its approval state."""

    author = serializers.StringRelatedField()
    edit = EditOutput()

    class Meta:
        model = Proposal
        fields = ["id", "edit", "reason", "author", "state", "answer", "created"]


class SaveResultOutput(serializers.Serializer):
    """A change set if a linguist made the edit, or else a proposal. Both are null if nothing changed."""

    change_set = ChangeSetOutput(allow_null=True)
    proposal = ProposalOutput(allow_null=True)
    key = serializers.CharField(required=False)


class SaveResultJSON(TypedDict):
    """The data of a `SaveResultOutput`."""

    change_set: Mapping[str, object] | None  # the data of a `ChangeSetOutput`
    proposal: Mapping[str, object] | None  # the data of a `ProposalOutput`
    key: NotRequired[str]


def serialise_save_result(result: ChangeSet | Proposal | None, key: str | None = None) -> SaveResultJSON:
    """Return `result` as `SaveResultOutput` data, including `key`, the key of the saved entry, if it is given."""
    values: dict[str, object] = {
        "change_set": result if isinstance(result, ChangeSet) else None,
        "proposal": result if isinstance(result, Proposal) else None,
    }
    if key is not None:
        values["key"] = key
    return cast(SaveResultJSON, SaveResultOutput(values).data)


class RevertInput(ReasonInput):
    """The options for reverting a change set."""

    everything = serializers.BooleanField(
        default=False, help_text="Also revert the edits that conflict with later changes"
    )


class ProposalDecisionInput(serializers.Serializer):
    """The decision on a proposal, with an optional reply to its author."""

    accept = serializers.BooleanField()
    answer = serializers.CharField(max_length=500, default="", allow_blank=True)


class ReleaseSerializer(serializers.ModelSerializer):
    """A named revision of a lexicon."""

    revision = build_id_field(required=False)

    class Meta:
        model = Release
        fields = ["id", "name", "revision", "created"]


class FlagQuery(serializers.Serializer):
    """The check to filter by, and the dataset to compare scores with."""

    check = build_choice_field(CHECKS)
    dataset = build_id_field(required=False, help_text="Also flag entries that this dataset's labels contradict")


class FixOutput(serializers.Serializer):
    """One way to resolve a flag. A `safe` fix needs no review, and can be applied in bulk."""

    id = serializers.CharField()
    label = MessageField()
    safe = serializers.BooleanField()


class FixJSON(TypedDict):
    """The data of a `FixOutput`."""

    id: str
    label: str
    safe: bool


class FlagOutput(serializers.Serializer):
    """A problem that a check found in one or more entries."""

    id = serializers.CharField()
    term = serializers.CharField()
    check = serializers.CharField(source="check.id")
    message = MessageField()
    entries = EntryOutput(many=True)
    fixes = serializers.SerializerMethodField()

    @extend_schema_field(FixOutput(many=True))
    def get_fixes(self, flag: Flag) -> list[FixJSON]:
        """List the alternative fixes for the flag."""
        fixes = [
            {"id": hash_edits(edits), "label": fix.label, "safe": fix.is_safe}
            for fix, edits in self.context["workbench"].list_fixes(flag)
        ]
        return cast(list[FixJSON], FixOutput(fixes, many=True).data)


class FixInput(serializers.Serializer):
    """The fix to apply."""

    fix = serializers.CharField(help_text="The id of one of the flag's fixes")

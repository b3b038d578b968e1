"""Give the pages and the API access to a lexicon's current entries, its flags and its usage in a dataset."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypedDict, Unpack

from arsa_site.accounts.models import User
from arsa_site.core import hooks
from arsa_site.core.cache import LRUCache
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from lexicon.catalogue import Catalogue
from lexicon.checks.findings import CONTRADICTED_SCORE_CHECK, Findings, list_entry_flags
from lexicon.checks.flags import Fix, Flag
from lexicon.edits import Edit, apply_rewrites, get_unconfirmed_texts, hash_edits
from lexicon.entries import CHOICES, MAX_SCORE, MIN_SCORE, Entry, Snapshot
from lexicon.evidence import Evidence, Usage
from lexicon.models import EntryVersion, FlagDismissal, Lexicon
from lexicon.services import revisions

FILTER_ANY = "any"  # the filter value for entries with any flag, or with any usage
FILTER_NONE = "none"  # the filter value for entries with a blank field, or with no usage
_SCORES_BY_POLARITY = {"positive": range(1, MAX_SCORE + 1), "negative": range(MIN_SCORE, 0)}
_findings_cache: LRUCache[Findings] = LRUCache(3)  # by lexicon id


def list_datasets() -> list[tuple[int, str]]:
    """Return the `(id, name)` of each dataset that can provide usage statistics, newest first."""
    return hooks.PROVIDERS.load("lexicon_evidence").list_datasets()


class FixPreview(NamedTuple):
    """A fix with the edits that it would make to the current entries."""

    fix: Fix
    edits: list[Edit]


class EntryFilters(TypedDict, total=False):
    """The keyword arguments of `Workbench.search_entries`. A value of None or "" has no effect."""

    q: str  # the search query
    order: str  # "score", "-score" or "use" (most frequent first)
    score: str | int  # "positive", "negative" or a score
    # The next five are a member of the field's enum, or FILTER_NONE.
    kind: str
    pos: str
    dialect: str
    emotion: str
    origin: str
    use: str  # FILTER_ANY for entries that occur in the dataset, or FILTER_NONE
    only: str  # "own" or "unconfirmed"
    flag: str  # a check id, or FILTER_ANY
    editor: User | None


class Workbench:
    """A lexicon at the revision that is current when the instance is created, optionally with a dataset.

    Everything else is loaded on first use. An instance does not reflect later edits, so it lasts for one request.
    """

    def __init__(self, lexicon: Lexicon, dataset_id: int | None = None) -> None:
        self.chain = revisions.load_chain(lexicon)  # from the base lexicon to `lexicon`
        self.lexicon = self.chain[-1]
        self.lexicon_revisions = revisions.get_chain_revisions(self.chain)
        self.dataset_id = dataset_id

    @cached_property
    def snapshot(self) -> Snapshot:
        return revisions.load_snapshot(self.lexicon_revisions)

    @cached_property
    def catalogue(self) -> Catalogue:
        return revisions.load_catalogue(self.lexicon_revisions)

    @cached_property
    def evidence(self) -> Evidence | None:
        """The lexicon's usage statistics in the dataset, or None if there is no dataset."""
        if not self.dataset_id:
            return None
        return hooks.PROVIDERS.load("lexicon_evidence").from_dataset_id(self.dataset_id, self.lexicon)

    @property
    def usage(self) -> Mapping[str, Usage]:
        """The usage of each entry that occurs in the dataset, by key. It is empty if there is no dataset."""
        return self.evidence.usage if self.evidence else {}

    @cached_property
    def dismissed_flag_ids(self) -> set[str]:
        """The ids of the flags that were dismissed in the lexicon or in one of its ancestors."""
        return set(FlagDismissal.objects.filter(lexicon__in=self.chain).values_list("flag", flat=True))

    @cached_property
    def all_flags(self) -> list[Flag]:
        """Every flag of the lexicon, including dismissed ones."""
        catalogue = self.catalogue
        findings = _findings_cache.get(
            self.lexicon.pk, lambda: Findings(catalogue), lambda cached: cached.recheck_for_catalogue(catalogue)
        )
        return [*self._check_usage(self.usage), *findings]

    def list_open_flags(self, check_id: str = "") -> list[Flag]:
        """Return the undismissed flags of the check `check_id`, or of all checks if it is empty or `FILTER_ANY`."""
        return self._exclude_dismissed(flag for flag in self.all_flags if check_id in ("", FILTER_ANY, flag.check.id))

    def list_entry_flags(self, entry: Entry, *, include_forms: bool = True) -> list[Flag]:
        """Return the undismissed flags that involve `entry`. Conflicts over its forms need `include_forms`."""
        usage_flags = self._check_usage({entry.key: self.usage.get(entry.key, Usage())})
        lexicon_flags = list_entry_flags(entry.key, self.catalogue, include_forms=include_forms)
        return self._exclude_dismissed([*usage_flags, *lexicon_flags])

    def list_fixes(self, flag: Flag) -> list[FixPreview]:
        """Return each fix for `flag` with the edits that it would make."""
        fixes = flag.check.list_fixes(flag, self.catalogue)
        return [FixPreview(fix, apply_rewrites(self.snapshot, [fix.rewrites])) for fix in fixes]

    def find_fix_edits(self, flag: Flag, edits_hash: str) -> list[Edit] | None:
        """Return the edits of the fix for `flag` whose `hash_edits` value is `edits_hash`, or None if none has it."""
        return next((edits for _fix, edits in self.list_fixes(flag) if hash_edits(edits) == edits_hash), None)

    def dismiss_flag(self, flag: Flag, actor: User) -> None:
        """Hide `flag` in the lexicon and its descendants."""
        FlagDismissal.objects.get_or_create(lexicon=self.lexicon, flag=flag.id, defaults={"author": actor})

    def restore_flag(self, flag_id: str) -> None:
        """Delete the lexicon's dismissal of `flag_id`. Raise InputError if an ancestor has dismissed the flag."""
        dismissals = FlagDismissal.objects.filter(flag=flag_id)
        if inherited := dismissals.filter(lexicon__in=self.chain[:-1]).order_by("lexicon__layer").first():
            template = _("This flag was dismissed in “%(name)s”. Restore it in that lexicon.")
            raise InputError(template, name=inherited.lexicon.name)
        dismissals.filter(lexicon=self.lexicon).delete()

    def find_flag(self, flag_id: str) -> Flag | None:
        """Return the flag with `flag_id`, even if it is dismissed, or None if no check raises it."""
        return next((flag for flag in self.all_flags if flag.id == flag_id), None)

    def count_affected_reviews(self, flag: Flag) -> int:
        """Estimate the number of working reviews in which the flagged word is scored. Return 0 without a dataset.

        For a head word this is the usage of its entry, and for a scoring form the number of reviews that contain it.
        """
        if self.evidence is None:
            return 0
        review_counts = [
            self._get_review_count(entry)
            for entry in flag.entries
            if self.catalogue.indexed_entries[entry.key].head_spelling == flag.spelling
        ]
        if any(form and form.is_scoring for _entry, form in self.catalogue.get_postings(flag.spelling)):
            review_counts.append(self.evidence.count_reviews_containing(flag.spelling))
        return max(review_counts, default=0)

    def search_entries(self, **filters: Unpack[EntryFilters]) -> Iterator[Entry]:
        """Return the entries that match all `filters`.

        Without an `order` the iterator is lazy, so a page only costs the entries up to its end.
        """
        order = filters.pop("order", "")
        entries = self.catalogue.search(filters.pop("q", ""))
        for name, value in filters.items():
            if value not in (None, ""):
                entries = filter(self._build_predicate(name, value), entries)
        sort_keys: dict[str, Callable[[Entry], int]] = {
            "score": lambda entry: entry.score,
            "-score": lambda entry: -entry.score,
            "use": lambda entry: -self._get_review_count(entry),
        }
        return iter(sorted(entries, key=sort_keys[order])) if order else entries

    def _build_predicate(self, name: str, value: Any) -> Callable[[Entry], bool]:
        """Return a function that tests whether an entry passes the filter `name` with `value`."""
        match name:
            case _ if name in CHOICES:  # a member of the field's enum, or FILTER_NONE
                return lambda entry: (getattr(entry, name) or FILTER_NONE) == value
            case "score":  # "positive", "negative" or an integer
                scores = _SCORES_BY_POLARITY.get(value) or [int(value)]
                return lambda entry: entry.score in scores
            case "use":  # FILTER_ANY or FILTER_NONE
                return lambda entry: (entry.key in self.usage) == (value == FILTER_ANY)
            case "only" if value == "unconfirmed":
                return lambda entry: bool(get_unconfirmed_texts(entry))
            case "only":  # "own", for entries that are not inherited
                return lambda entry: entry.layer == self.lexicon.layer
            case "flag":  # a check id, or FILTER_ANY
                flagged_keys = {entry.key for flag in self.list_open_flags(value) for entry in flag.entries}
                return lambda entry: entry.key in flagged_keys
            case "editor":  # a user
                versions = EntryVersion.objects.filter(lexicon__in=self.chain, change_set__author=value)
                edited_keys = set(versions.values_list("key", flat=True))
                return lambda entry: entry.key in edited_keys
        raise ValueError(f"Unknown entry filter {name!r}.")

    def _get_review_count(self, entry: Entry) -> int:
        return self.usage.get(entry.key, Usage()).review_count

    def _check_usage(self, usage_by_key: Mapping[str, Usage]) -> Iterable[Flag]:
        """Return the flags for the entries in `usage_by_key` that the dataset's labels contradict."""
        if self.evidence is None:
            return ()
        return CONTRADICTED_SCORE_CHECK.check_usage(usage_by_key, self.evidence.total_usage, self.catalogue)

    def _exclude_dismissed(self, flags: Iterable[Flag]) -> list[Flag]:
        if not self.dismissed_flag_ids:
            return list(flags)  # avoids hashing every flag for its id
        return [flag for flag in flags if flag.id not in self.dismissed_flag_ids]

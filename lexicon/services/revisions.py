"""Load the entries of a lexicon at its current revision or at any earlier one, with in-memory caching."""

from collections.abc import Collection

from django.db.models import Q

from arsa_site.core.cache import LRUCache
from lexicon.catalogue import Catalogue
from lexicon.entries import FIELDS, Entry, Snapshot
from lexicon.models import EntryVersion, Lexicon, LexiconRevisions

_MAX_CHANGED_KEYS = 10_000  # for this many changes, loading every entry is faster than updating a cached snapshot
_snapshot_cache: LRUCache[Snapshot] = LRUCache(12)  # by `LexiconRevisions`
_catalogue_cache: LRUCache[Catalogue] = LRUCache(4)  # by lexicon id, for the revision that was last requested


def load_chain(lexicon: Lexicon) -> list[Lexicon]:
    """Reload `lexicon` and its ancestors in one query, and return them in order from the base lexicon to `lexicon`."""
    ancestor_lookup = "__".join(["parent"] * max(lexicon.layer, 1))
    current: Lexicon | None = Lexicon.objects.select_related(ancestor_lookup).get(pk=lexicon.pk)
    chain: list[Lexicon] = []
    while current:
        chain.insert(0, current)
        current = current.parent
    return chain


def get_chain_revisions(chain: list[Lexicon]) -> LexiconRevisions:
    """Return the `(id, revision)` pair of each lexicon in `chain`."""
    return tuple((lexicon.pk, lexicon.revision) for lexicon in chain)


def load_current_revisions(lexicon: Lexicon) -> LexiconRevisions:
    """Return the current revisions of the ancestors of `lexicon` and of `lexicon` itself."""
    return get_chain_revisions(load_chain(lexicon))


def load_current_snapshot(lexicon: Lexicon) -> Snapshot:
    """Return the current entries of `lexicon`, including inherited ones."""
    return load_snapshot(load_current_revisions(lexicon))


def load_snapshot(lexicon_revisions: LexiconRevisions) -> Snapshot:
    """Return the effective entries at `lexicon_revisions`, from the cache if possible."""
    return _snapshot_cache.get(lexicon_revisions, lambda: _build_snapshot(lexicon_revisions))


def load_catalogue(lexicon_revisions: LexiconRevisions) -> Catalogue:
    """Return the catalogue at `lexicon_revisions`, reindexing the lexicon's cached catalogue if there is one."""
    snapshot = load_snapshot(lexicon_revisions)
    lexicon_id, _revision = lexicon_revisions[-1]
    return _catalogue_cache.get(
        lexicon_id, lambda: Catalogue(snapshot), lambda cached: cached.reindex_for_snapshot(snapshot)
    )


def load_effective_entries(
    lexicon_revisions: LexiconRevisions, keys: Collection[str] | None = None
) -> dict[str, Entry | None]:
    """Return the entries at `lexicon_revisions` by key, bypassing the cache. `keys`, if given, limits the result.

    An entry of a child lexicon overrides that of its parent. A key that a child lexicon deleted maps to None.
    """
    entries: dict[str, Entry | None] = {}
    for layer, (lexicon_id, revision) in enumerate(lexicon_revisions):
        versions = EntryVersion.objects.filter(lexicon=lexicon_id, inherits=False)
        # Use only one of the two filters, so that the database chooses its index. The loop checks the revision range.
        versions = versions.filter(revision__lte=revision) if keys is None else versions.filter(key__in=keys)
        for row in versions.order_by("pk").values("revision", "replaced_in", "deleted", "key", *FIELDS):
            created_in = row.pop("revision")
            replaced_in = row.pop("replaced_in")
            is_deleted = row.pop("deleted")
            if created_in <= revision and (replaced_in is None or revision < replaced_in):
                entries[row["key"]] = None if is_deleted else Entry.from_json(row, layer)
    return entries


def _build_snapshot(lexicon_revisions: LexiconRevisions) -> Snapshot:
    """Build the snapshot at `lexicon_revisions`, by updating a similar cached snapshot if there is one.

    Unchanged entries then remain the same objects, which `Snapshot.compute_diff` relies on to find a small diff.
    """
    for cached_revisions, cached_snapshot in reversed(_snapshot_cache.items()):
        if not _are_on_same_chain(lexicon_revisions, cached_revisions):
            continue
        keys = _load_changed_keys(lexicon_revisions, cached_revisions)
        if len(keys) < min(_MAX_CHANGED_KEYS, len(cached_snapshot.entries) // 2):
            # A changed key that has no effective entry remains None, which removes it.
            changes = dict.fromkeys(keys) | load_effective_entries(lexicon_revisions, keys)
            return cached_snapshot.apply_changes(changes)
    return Snapshot(filter(None, load_effective_entries(lexicon_revisions).values()))


def _are_on_same_chain(first: LexiconRevisions, second: LexiconRevisions) -> bool:
    """Return whether `first` and `second` describe the same lexicon, or a lexicon and one of its ancestors."""
    return all(first_id == second_id for (first_id, _), (second_id, _) in zip(first, second, strict=False))


def _load_changed_keys(first: LexiconRevisions, second: LexiconRevisions) -> list[str]:
    """Return the key of each entry version saved between `first` and `second`, up to `_MAX_CHANGED_KEYS` of them."""
    first_revision_by_id = dict(first)
    second_revision_by_id = dict(second)
    condition = Q()
    for lexicon_id in first_revision_by_id | second_revision_by_id:
        older, newer = sorted((first_revision_by_id.get(lexicon_id, 0), second_revision_by_id.get(lexicon_id, 0)))
        if older < newer:
            condition |= Q(lexicon=lexicon_id, revision__gt=older, revision__lte=newer)
    return list(EntryVersion.objects.filter(condition).values_list("key", flat=True)[:_MAX_CHANGED_KEYS])

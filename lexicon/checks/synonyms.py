"""Checks for an entry's list of synonyms."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, override

from arsa_site.core.messages import Message, ngettext_lazy
from arsa_site.core.messages import gettext_noop as _
from lexicon.catalogue import Catalogue, IndexedEntry
from lexicon.checks.flags import Check, Fix, Flag, build_score_fix
from lexicon.edits import get_unconfirmed_texts, remove_forms
from lexicon.entries import Entry, Form, Kind, Relation

MAX_SYNONYMS = 20


class _SynonymSigns(NamedTuple):
    """How the sign of an entry compares with the signs of the entries whose head words are its synonyms."""

    opposite_entry_by_synonym: dict[Form, Entry]
    same_sign_count: int


def _compare_synonym_signs(indexed_entry: IndexedEntry, catalogue: Catalogue) -> _SynonymSigns:
    """Look up the sentiment entries of each synonym. A synonym with entries of both signs counts as the same sign."""
    score = indexed_entry.entry.score
    opposite_entry_by_synonym = {}
    same_sign_count = 0
    for spelling, form in indexed_entry.form_spellings:
        if form.relation != Relation.SYNONYM or spelling == indexed_entry.head_spelling:
            continue
        synonym_entries = [entry for entry in catalogue.list_head_entries(spelling) if entry.kind == Kind.SENTIMENT]
        if any(entry.score * score > 0 for entry in synonym_entries):
            same_sign_count += 1
        elif opposite_entries := [entry for entry in synonym_entries if entry.score * score < 0]:
            opposite_entry_by_synonym[form] = min(opposite_entries, key=lambda entry: entry.key)
    return _SynonymSigns(opposite_entry_by_synonym, same_sign_count)


def _is_sign_disputed(entry: Entry, catalogue: Catalogue) -> bool:
    """Return whether most entries that list the head word of `entry`, or most of its synonyms, have the other sign."""
    indexed_entry = catalogue.indexed_entries[entry.key]
    products = [posting.entry.score * entry.score for posting in catalogue.get_postings(indexed_entry.head_spelling)]
    if sum(product < 0 for product in products) > sum(product > 0 for product in products):
        return True
    signs = _compare_synonym_signs(indexed_entry, catalogue)
    return len(signs.opposite_entry_by_synonym) > signs.same_sign_count


class OppositeSynonyms(Check):
    """Flag an entry with a synonym that is the head word of an entry with the opposite sign."""

    id = "opposite_synonym"
    title = _("Synonym of opposite polarity")
    explanation = _(
        "A synonym has its own entry with the opposite sign. Either it is not a synonym, or this entry’s sign "
        "is incorrect."
    )

    @override
    def check_entry(self, indexed_entry: IndexedEntry, catalogue: Catalogue) -> Iterator[Flag]:
        if not indexed_entry.entry.forms:
            return
        if entry_by_synonym := _compare_synonym_signs(indexed_entry, catalogue).opposite_entry_by_synonym:
            yield self.build_flag(
                indexed_entry,
                _("%(term)s scores %(score)s, but lists these as synonyms:"),
                fingerprint_data=sorted(form.text for form in entry_by_synonym),
                related_entries=list(entry_by_synonym.values()),
            )

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        signs = _compare_synonym_signs(catalogue.indexed_entries[flag.entry.key], catalogue)
        opposite_synonyms = list(signs.opposite_entry_by_synonym)
        # Removal is safe if the majority of synonyms support the entry's sign and no linguist confirmed the others.
        # It is not safe if a synonym's own sign is disputed, because it would remove the evidence of that error.
        is_safe = (
            signs.same_sign_count > len(opposite_synonyms)
            and not any(form.confirmed for form in opposite_synonyms)
            and not any(_is_sign_disputed(entry, catalogue) for entry in signs.opposite_entry_by_synonym.values())
        )
        remove_synonyms = partial(remove_forms, texts={form.text for form in opposite_synonyms})
        return [
            Fix(Message(_("Remove synonyms")), {flag.entry.key: remove_synonyms}, is_safe),
            build_score_fix(flag.entry, -flag.entry.score),
        ]


class OversizedList(Check):
    """Flag an entry with more than `MAX_SYNONYMS` synonyms."""

    id = "oversized_synonyms"
    title = _("Too many synonyms")
    explanation = _("A list this long usually comes from a dictionary that combines several senses of the word.")

    @override
    def check_entry(self, indexed_entry: IndexedEntry, catalogue: Catalogue) -> Iterator[Flag]:
        synonym_count = len(indexed_entry.entry.synonyms)
        if synonym_count > MAX_SYNONYMS:
            template = ngettext_lazy("%(term)s has %(size)s synonym.", "%(term)s has %(size)s synonyms.", "size")
            yield self.build_flag(indexed_entry, template, size=synonym_count)

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        entry = flag.entry
        retained_count = MAX_SYNONYMS // 2
        excess_texts = {form.text for form in entry.synonyms[retained_count:]}
        label = Message(_("Keep the first %(size)s"), {"size": retained_count})
        fixes = [Fix(label, {entry.key: partial(remove_forms, texts=excess_texts)})]
        if unconfirmed_texts := get_unconfirmed_texts(entry):
            remove_unconfirmed = partial(remove_forms, texts=unconfirmed_texts)
            fixes.append(Fix(Message(_("Reject unconfirmed synonyms")), {entry.key: remove_unconfirmed}))
        return fixes

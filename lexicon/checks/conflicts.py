"""Checks for entries that match the same word."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import override

from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from lexicon.arabic.letters import ALEF, ALEF_HAMZA_ABOVE, ALEF_HAMZA_BELOW, TATWEEL
from lexicon.arabic.normalise import fold_spelling, strip_marks
from lexicon.catalogue import Catalogue, IndexedEntry, Posting
from lexicon.checks.flags import Check, Fix, Flag, build_score_fix, format_score
from lexicon.edits import Rewrite, merge_entries, remove_forms, replace_score
from lexicon.entries import Entry, Kind, Relation
from lexicon.polarity import get_polarity

_MAX_ALTERNATIVE_FIXES = 4
_INITIAL_HAMZA = re.compile(rf"\b[{ALEF_HAMZA_ABOVE}{ALEF_HAMZA_BELOW}]")


def _sort_entries(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple(sorted(entries, key=lambda entry: (entry.term, entry.score, entry.key)))


def _build_merge_fixes(flag: Flag, relation: str, *, is_safe: bool = False) -> list[Fix]:
    """Return alternative fixes that each merge the entries of `flag` into one of them, as forms with `relation`."""
    fixes = []
    for target in flag.entries[:_MAX_ALTERNATIVE_FIXES]:
        others = [entry for entry in flag.entries if entry is not target]
        rewrites: dict[str, Rewrite] = {entry.key: lambda current: None for entry in others}
        rewrites[target.key] = partial(merge_entries, others=others, relation=relation)
        placeholders = {"term": target.term, "score": format_score(target.score)}
        fixes.append(Fix(Message(_("Merge into %(term)s with score %(score)s"), placeholders), rewrites, is_safe))
    return fixes


def _are_same_word(entries: list[Entry]) -> bool:
    """Return whether `entries`, whose head words have the same search key, are spellings of one word.

    A search key replaces teh marbuta with heh, but in words of up to three letters that difference is significant:
    كرة (ball) is not كره (hatred).
    """
    words = {fold_spelling(strip_marks(entry.term)) for entry in entries}
    return len(words) == 1 or len(min(words)) > 3


def _are_equivalent_spellings(texts: Iterable[str]) -> bool:
    """Return whether `texts` differ only in letter case, tatweel, or the omission of diacritics or an initial hamza.

    Any other difference that a search key ignores can distinguish two words: لوم (blame) is not لؤم (meanness).
    """
    spellings = {text.replace(TATWEEL, "").lower() for text in texts}
    if len(spellings) == 1:
        return True
    unvocalised_spellings = set(map(strip_marks, spellings))
    bare_spellings = {_INITIAL_HAMZA.sub(ALEF, spelling) for spelling in unvocalised_spellings}
    return (
        len(bare_spellings) == 1
        and len(unvocalised_spellings - bare_spellings) <= 1
        and len(spellings - unvocalised_spellings) <= 1
    )


def _list_sentiment_postings(spelling: str, catalogue: Catalogue) -> list[Posting]:
    """Return the postings of `spelling` that belong to sentiment or emoji entries."""
    postings = catalogue.get_postings(spelling)
    return [posting for posting in postings if posting.entry.kind in (Kind.SENTIMENT, Kind.EMOJI)]


class Duplicates(Check):
    """Flag entries of one kind whose head words have the same search key."""

    id = "duplicate"
    title = _("Duplicate entries")
    explanation = _("These head words are identical when spelling variants and diacritics are ignored.")

    @override
    def check_spelling(self, spelling: str, catalogue: Catalogue) -> Iterator[Flag]:
        head_entries = catalogue.list_head_entries(spelling)
        for kind in sorted({entry.kind for entry in head_entries}):
            duplicates = [entry for entry in head_entries if entry.kind == kind]
            if len(duplicates) > 1 and _are_same_word(duplicates):
                entries = _sort_entries(duplicates)
                message = Message(_("One word has several entries:"))
                yield Flag(self, entries[0].term, spelling, entries, message, related_entries=entries)

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        have_same_values = len({(entry.score, entry.pos) for entry in flag.entries}) == 1
        is_safe = (
            have_same_values
            and len({entry.emotion for entry in flag.entries} - {""}) <= 1
            and _are_equivalent_spellings(entry.term for entry in flag.entries)
        )
        return _build_merge_fixes(flag, Relation.VARIANT, is_safe=is_safe)


class _ScoreConflictCheck(Check):
    """The base of checks for a word that several entries list, as a head word or a form, with conflicting scores."""

    template: str  # the flag's message, with a `%(term)s` placeholder

    def is_conflict(self, scores: set[int]) -> bool:
        """Return whether to flag a word whose entries have these distinct `scores`."""
        raise NotImplementedError

    @override
    def check_spelling(self, spelling: str, catalogue: Catalogue) -> Iterator[Flag]:
        postings = _list_sentiment_postings(spelling, catalogue)
        if not self.is_conflict({posting.entry.score for posting in postings}):
            return
        postings.sort(key=lambda posting: (posting.form is not None, posting.entry.term, posting.entry.key))
        entries = tuple(posting.entry for posting in postings)
        term = postings[0].form.text if postings[0].form else entries[0].term
        message = Message(self.template, {"term": term})
        scores = sorted(entry.score for entry in entries)
        yield Flag(self, term, spelling, entries, message, fingerprint_data=scores, related_entries=entries)

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        """Return one fix for each distinct score, which rescores the other head words and removes the other forms."""
        postings = _list_sentiment_postings(flag.spelling, catalogue)
        head_entries = [entry for entry, form in postings if form is None]
        has_confirmed_form = any(form and form.confirmed for _entry, form in postings)
        is_head_score_safe = (
            len(head_entries) == 1
            and not has_confirmed_form
            # If the polarities differ, the error may be in the head word's score, not in the forms.
            and len({get_polarity(entry.score) for entry in flag.entries}) == 1
            and _are_equivalent_spellings(form.text if form else entry.term for entry, form in postings)
        )
        distinct_scores = list(dict.fromkeys(entry.score for entry in flag.entries))
        fixes = []
        for score in distinct_scores[:_MAX_ALTERNATIVE_FIXES]:
            rewrites: dict[str, Rewrite] = {}
            for entry, form in postings:
                if entry.score == score:
                    continue
                if form is None:
                    rewrites[entry.key] = partial(replace_score, score=score)
                else:
                    form_spellings = catalogue.indexed_entries[entry.key].form_spellings
                    texts = {form.text for spelling, form in form_spellings if spelling == flag.spelling}
                    rewrites[entry.key] = partial(remove_forms, texts=texts)
            source_entry = next(entry for entry in flag.entries if entry.score == score)
            placeholders = {"score": format_score(score), "term": source_entry.term}
            label = Message(_("Keep only %(score)s, as in %(term)s"), placeholders)
            fixes.append(Fix(label, rewrites, is_safe=is_head_score_safe and source_entry in head_entries))
        return fixes


class OppositeSigns(_ScoreConflictCheck):
    """Flag a word that has a positive score in one entry and a negative score in another."""

    id = "opposite_signs"
    title = _("Same form, opposite signs")
    explanation = _(
        "The same word is positive in one entry and negative in another. Until this is resolved, a head word "
        "takes priority over a form, and entries of equal priority are averaged."
    )
    template = _("%(term)s is both positive and negative, in these entries:")

    @override
    def is_conflict(self, scores: set[int]) -> bool:
        return bool(scores) and min(scores) < 0 < max(scores)


class DifferentScores(_ScoreConflictCheck):
    """Flag a word whose score differs in strength between entries."""

    id = "different_scores"
    title = _("Same form, different scores")
    explanation = _(
        "The same word is listed with different scores. Until this is resolved, a head word takes priority "
        "over a form, and entries of equal priority are averaged."
    )
    template = _("%(term)s has different scores in these entries:")

    @override
    def is_conflict(self, scores: set[int]) -> bool:
        # Exactly two scores with opposite signs are flagged by `OppositeSigns` alone.
        return len(scores) > 1 and (len(scores) > 2 or min(scores) * max(scores) >= 0)


class CollidingStems(Check):
    """Flag entries that share a stem and whose scores have opposite signs or differ by more than 2."""

    id = "stem_collision"
    title = _("Conflicting stems")
    explanation = _(
        "These words have very different scores but differ only by the definite article or a suffix, so an "
        "inflected word could match either."
    )

    @override
    def check_entry(self, indexed_entry: IndexedEntry, catalogue: Catalogue) -> Iterator[Flag]:
        entry = indexed_entry.entry
        # Only the entry whose head word sorts first raises the flag, so that each pair is flagged once.
        conflicting_entries = {
            other.key: other
            for stem in indexed_entry.stems
            for other in catalogue.list_entries_with_stem(stem)
            if (other.score * entry.score < 0 or abs(other.score - entry.score) > 2)
            and catalogue.indexed_entries[other.key].head_spelling > indexed_entry.head_spelling
        }
        if conflicting_entries:
            entries = (entry, *_sort_entries(conflicting_entries.values()))
            yield Flag(
                self,
                entry.term,
                indexed_entry.head_spelling,
                entries,
                Message(_("These entries share a stem:")),
                fingerprint_data=[flagged_entry.score > 0 for flagged_entry in entries],
                related_entries=entries,
            )

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        first, second = flag.entries[:2]
        return [
            *_build_merge_fixes(flag, Relation.INFLECTION),
            build_score_fix(first, second.score),
            build_score_fix(second, first.score),
        ]

"""Checks for missing or inconsistent field values in one entry."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import override

from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from lexicon.catalogue import Catalogue, IndexedEntry
from lexicon.checks.flags import Check, Fix, Flag, build_delete_fix, build_score_fix
from lexicon.edits import replace_score
from lexicon.entries import SCORED_KINDS, Kind, Pos
from lexicon.formats.reader import SCORE_FROM_POLARITY
from lexicon.polarity import Polarity, get_polarity


class StatedPolarity(Check):
    """Flag an entry whose imported polarity contradicts the sign of its score."""

    id = "sign_mismatch"
    title = _("Polarity contradicts score")
    explanation = _("The polarity and the score in the imported file contradict each other. The score is used.")

    @override
    def check_entry(self, indexed_entry: IndexedEntry, catalogue: Catalogue) -> Iterator[Flag]:
        entry = indexed_entry.entry
        if entry.score and entry.polarity and entry.polarity != get_polarity(entry.score):
            template = _("%(term)s is marked %(stated)s, but scores %(score)s.")
            yield self.build_flag(indexed_entry, template, stated=Message(Polarity(entry.polarity).label))

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        entry = flag.entry
        score_matching_polarity = -entry.score if entry.polarity in SCORE_FROM_POLARITY else 0
        return [
            build_score_fix(entry, score_matching_polarity),
            Fix(Message(_("Keep score")), {entry.key: partial(replace, polarity="")}),
        ]


class ZeroScore(Check):
    """Flag an entry of a scored kind that has a score of zero and is not marked as neutral."""

    id = "zero_score"
    title = _("Zero score")
    explanation = _("This entry does not affect a review’s score. Give it a score, or mark it as neutral.")

    @override
    def check_entry(self, indexed_entry: IndexedEntry, catalogue: Catalogue) -> Iterator[Flag]:
        entry = indexed_entry.entry
        if not entry.score and entry.kind in SCORED_KINDS and entry.polarity != Polarity.NEUTRAL:
            yield self.build_flag(indexed_entry, _("%(term)s scores zero."))

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        entry = flag.entry
        # Offer the default score of the stated polarity or, if none is stated, of both polarities.
        scores = [score for polarity, score in SCORE_FROM_POLARITY.items() if entry.polarity in ("", polarity)]
        return [
            *(build_score_fix(entry, score) for score in scores),
            Fix(Message(_("Mark as neutral")), {entry.key: partial(replace_score, score=0)}),
            build_delete_fix(entry),
        ]


class MissingPos(Check):
    """Flag a scored word or phrase that has no part of speech."""

    id = "missing_pos"
    title = _("Missing part of speech")
    explanation = _("The part of speech determines which prefixes and suffixes a word can take.")

    @override
    def check_entry(self, indexed_entry: IndexedEntry, catalogue: Catalogue) -> Iterator[Flag]:
        if not indexed_entry.entry.pos and indexed_entry.entry.kind in (Kind.SENTIMENT, Kind.EXPECTED):
            yield self.build_flag(indexed_entry, _("%(term)s has no part of speech."))

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        is_phrase = " " in flag.spelling
        candidates = [Pos.PHRASE] if is_phrase else [Pos.ADJECTIVE, Pos.NOUN, Pos.VERB, Pos.ADVERB]
        return [
            Fix(
                Message(_("Mark as %(pos)s"), {"pos": Message(pos.label)}),
                {flag.entry.key: partial(replace, pos=pos)},
                is_safe=is_phrase,
            )
            for pos in candidates
        ]


class ScoredFunctionWord(Check):
    """Flag a sentiment entry whose head word is also listed as a function word, such as a negator."""

    id = "function_word"
    title = _("Function word scored as sentiment")
    explanation = _("Function words occur in reviews of every polarity, so scoring them only adds noise.")

    @override
    def check_entry(self, indexed_entry: IndexedEntry, catalogue: Catalogue) -> Iterator[Flag]:
        entry = indexed_entry.entry
        if entry.kind != Kind.SENTIMENT or not entry.score:
            return
        postings = catalogue.get_postings(indexed_entry.head_spelling)
        function_kinds = {posting.entry.kind for posting in postings} - SCORED_KINDS
        if entry.pos == Pos.ADJECTIVE:
            # The scorer disambiguates these by context: قوي means both "strong" and "very".
            function_kinds -= {Kind.INTENSIFIER, Kind.DIMINISHER}
        if function_kinds:
            template = _("%(term)s scores %(score)s, but is a function word: %(kind)s.")
            yield self.build_flag(indexed_entry, template, kind=Message(Kind(min(function_kinds)).label))

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        return [build_delete_fix(flag.entry)]

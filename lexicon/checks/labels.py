"""The check that compares an entry's score with the labels of the reviews that contain it."""

from collections.abc import Iterator, Mapping
from math import sqrt
from typing import override

from arsa_site.core.messages import gettext_noop as _
from lexicon.catalogue import Catalogue
from lexicon.checks.flags import Check, Fix, Flag, build_score_fix
from lexicon.entries import Kind
from lexicon.evidence import Usage

MIN_REVIEWS = 5  # reviews that contain the entry and are labelled positive or negative
MIN_OPPOSITE_RATIO = 0.7  # the proportion of those reviews that must have the opposite polarity
MIN_Z_SCORE = 2  # standard deviations above the count expected from the dataset's class proportions


class ContradictedScore(Check):
    """Flag an entry that occurs mainly in reviews labelled with the opposite polarity.

    This is the only check that needs a dataset, so `Findings` does not run it. Callers use `check_usage`.
    """

    id = "contradicted"
    title = _("Contradicted by labels")
    explanation = _("Where this word is not negated, most labelled working reviews have the opposite polarity.")

    def check_usage(
        self, usage_by_key: Mapping[str, Usage], total_usage: Usage, catalogue: Catalogue
    ) -> Iterator[Flag]:
        """Yield a flag for each contradicted entry in `usage_by_key`. `total_usage` counts all working reviews."""
        if not total_usage.positive_count or not total_usage.negative_count:
            return
        total_labelled_count = total_usage.positive_count + total_usage.negative_count
        for key, (_review_count, positive_count, negative_count) in usage_by_key.items():
            indexed_entry = catalogue.indexed_entries.get(key)
            labelled_count = positive_count + negative_count
            if labelled_count < MIN_REVIEWS or indexed_entry is None:
                continue
            entry = indexed_entry.entry
            if not entry.score or entry.kind not in (Kind.SENTIMENT, Kind.EMOJI):
                continue
            is_positive = entry.score > 0
            opposite_count = negative_count if is_positive else positive_count
            total_opposite_count = total_usage.negative_count if is_positive else total_usage.positive_count
            # The normal approximation to a binomial test against the opposite class's share of the dataset.
            base_rate = total_opposite_count / total_labelled_count
            expected_count = labelled_count * base_rate
            z_score = (opposite_count - expected_count) / sqrt(expected_count * (1 - base_rate))
            if opposite_count >= MIN_OPPOSITE_RATIO * labelled_count and z_score >= MIN_Z_SCORE:
                template = _(
                    "%(term)s scores %(score)s, but is in %(positive)s positive and %(negative)s negative reviews."
                )
                yield self.build_flag(
                    indexed_entry,
                    template,
                    fingerprint_data=is_positive,
                    positive=positive_count,
                    negative=negative_count,
                )

    @override
    def list_fixes(self, flag: Flag, catalogue: Catalogue) -> list[Fix]:
        entry = flag.entry
        mild_opposite_score = max(-2, min(2, -entry.score))
        return [build_score_fix(entry, 0), build_score_fix(entry, mild_opposite_score)]

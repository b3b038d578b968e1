"""Rank lexicon edits by how much they reduce the logistic loss on labelled texts.

A candidate is an existing entry, a new word or a new word pair. Each stage is more exact than the previous one, and
handles fewer candidates:

1. The gradient of the loss selects a shortlist of a few hundred from thousands of candidates.
2. For each of those, the loss is estimated at every integer score, and the best plausible score is chosen.
3. Before an edit is suggested, it is applied to the lexicon, and the affected texts are rescored.

The "reference score" of a word is its score in the starter lexicon.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from analysis.engine.curation.candidates import MIN_REVIEW_COUNT, NO_INDEX, Candidates, find_reference_score
from analysis.engine.presets import Preset, Rule
from analysis.engine.scoring.incremental import NEGATIVE, POSITIVE, UNDECIDED, Impact, ScoredTexts
from analysis.engine.scoring.matching import BY_STEM
from analysis.engine.scoring.occurrences import INSIDE_PHRASE, UNKNOWN
from analysis.engine.scoring.rules import COMPLAINT_FACTOR
from lexicon.arabic.normalise import compute_search_key
from lexicon.edits import Edit, replace_score
from lexicon.entries import MAX_SCORE, MIN_SCORE, Entry, Kind

LOGIT_SCALE = 4  # the total score at which the odds of the positive class are e to 1
LABEL_NOISE = 0.02  # added to each probability, which bounds the loss of one mislabelled text
SHORTLIST_SIZE = 150  # per candidate family
MAX_FAILED_CANDIDATES = 40  # the search ends when more edits than this have failed to improve the accuracy
CANDIDATE_SCORES = np.arange(MIN_SCORE, MAX_SCORE + 1)

# Penalties, in units of loss.
SCORE_CHANGE_PENALTY = 0.12  # per point of difference from the current score
REFERENCE_DEVIATION_PENALTY = 0.1  # per squared point of difference from the reference score

# The weight of a new entry's estimated gain.
REFERENCE_WORD_WEIGHT = 1  # for a word in the starter lexicon
UNKNOWN_WORD_WEIGHT = 0.6  # for any other word
TOPIC_WORD_WEIGHT = 0.2  # for a word pair, or for an unknown word with a topic fraction of MIN_TOPIC_FRACTION or more
MIN_TOPIC_FRACTION = 0.25

# The labels support a sign for a candidate if at least MIN_CLASS_FRACTION of its texts favour that sign, after
# subtracting CONFIDENCE_Z_SCORE standard errors.
MIN_CLASS_FRACTION = 0.65
CONFIDENCE_Z_SCORE = 1.5


@dataclass(frozen=True)
class Suggestion:
    """A lexicon edit, with its measured effect on the labelled texts."""

    edit: Edit
    review_count: int  # the number of labelled texts that contain the term
    impact: Impact
    is_general: bool  # whether the reference score has the same sign and is within 1, so the edit suits any domain
    rescored_texts: ScoredTexts  # with the edit applied

    @property
    def subject(self) -> str:
        """The key under which a rejection of this suggestion is stored."""
        return compute_subject_key(self.edit.entry)


def compute_subject_key(entry: Entry) -> str:
    """Return the key that identifies all suggestions about the term of `entry`, whatever its spelling or score."""
    return compute_search_key(entry.term)


class _CandidateEntry(NamedTuple):
    """The entry that a candidate would edit or add, before its new score is chosen."""

    current: Entry | None  # None if the lexicon has no entry for the candidate
    template: Entry
    gain_weight: float

    def find_reference_score(self) -> int | None:
        """Return the reference score or None. The template of a new entry from the starter lexicon already has it."""
        if self.current is None and self.template.score:
            return self.template.score
        return find_reference_score(self.template.term)


class _CandidateFamily(NamedTuple):
    """The occurrences of the candidates of one type. All four arrays have shape (occurrence_count,)."""

    candidate_ids: np.ndarray
    text_indices: np.ndarray
    multipliers: np.ndarray  # the factor by which the context would multiply the candidate's score
    contributions: np.ndarray  # the current contribution of the same tokens, which the candidate would replace
    build_entry: Callable[[int], _CandidateEntry]  # from a candidate id


class _Estimates(NamedTuple):
    """The estimated effects of the candidates on a shortlist, with one row per candidate."""

    gains: np.ndarray  # shape (shortlist_size, len(CANDIDATE_SCORES)): the reduction in loss at each score
    review_counts: np.ndarray  # shape (shortlist_size,)
    label_signs: np.ndarray  # shape (shortlist_size,): the sign that the labels support, or 0


class _Proposal(NamedTuple):
    """A candidate with its best score, before its effect is measured by rescoring."""

    utility: float  # the weighted gain, minus the penalties
    entry: _CandidateEntry
    score: int
    review_count: int


class EditRanker:
    """Suggests lexicon edits for one collection of labelled texts, under any snapshot of the lexicon.

    Attributes:
        true_signs: int, shape (text_count,). UNDECIDED for every text to ignore, which must include held-out texts.
        sample_weights: float, shape (text_count,). Each text's weight in the loss, which is 0 if it is ignored.

    >>> from analysis.engine.presets import STANDARD
    >>> from analysis.engine.scoring.matching import Matcher
    >>> from lexicon.arabic.tokenise import tokenise
    >>> from lexicon.entries import Snapshot
    >>> scored = ScoredTexts(tokenise(["ممتاز"] * 9 + ["فندق"] * 9), Matcher(Snapshot(), STANDARD))
    >>> ranker = EditRanker(scored, np.repeat([POSITIVE, NEGATIVE], 9), "C2")
    >>> suggestion = next(ranker.iter_suggestions(scored, rejected_subjects=(), layer=1))
    >>> suggestion.edit.entry.term, len(suggestion.impact.fixed), suggestion.is_general
    ('ممتاز', 9, True)
    """

    def __init__(
        self, scored_texts: ScoredTexts, true_signs: np.ndarray, zero_rule: str, candidates: Candidates | None = None
    ) -> None:
        """Pass the `candidates` of the texts that are not ignored if they are cached, as they are slow to compute."""
        self.true_signs = true_signs
        self.zero_rule = zero_rule
        self.candidates = candidates or Candidates(scored_texts.tokens, np.flatnonzero(true_signs != UNDECIDED))
        # The two classes get equal total weight. Otherwise any topic word would gain by predicting the larger class.
        self.sample_weights = np.zeros(len(true_signs))
        for sign in (POSITIVE, NEGATIVE):
            is_member = true_signs == sign
            self.sample_weights[is_member] = np.count_nonzero(true_signs) / 2 / max(np.sum(is_member), 1)

    def iter_suggestions(
        self, scored_texts: ScoredTexts, rejected_subjects: Collection[str], layer: int
    ) -> Iterator[Suggestion]:
        """Yield independent edits to the lexicon of `scored_texts`, best first, with their entries in `layer`.

        Every edit reduces the loss. Those that fix more texts than they break come first. They are followed by those
        that leave the accuracy unchanged, but add a word or correct its sign in agreement with the starter lexicon.
        At most one edit is yielded per subject key, and none for `rejected_subjects`.
        """
        proposals = [
            proposal
            for family in self._iter_families(scored_texts)
            for proposal in self._iter_proposals(scored_texts, family)
        ]
        proposals.sort(key=lambda proposal: (-proposal.utility, proposal.entry.template.term))
        current_loss = self._compute_total_loss(scored_texts.scores)
        seen_subjects = set(rejected_subjects)
        failure_count = 0
        neutral_suggestions = []
        for proposal in proposals:
            subject = compute_subject_key(proposal.entry.template)
            if subject in seen_subjects:
                continue
            seen_subjects.add(subject)
            suggestion = self._measure_proposal(scored_texts, proposal, layer)
            net_fixed_count = len(suggestion.impact.fixed) - len(suggestion.impact.broken)
            reduces_loss = self._compute_total_loss(suggestion.rescored_texts.scores) < current_loss
            if reduces_loss and net_fixed_count > 0:
                yield suggestion
                continue
            # An edit that the starter lexicon confirms may help with future texts, even if it fixes none of these.
            current_entry = proposal.entry.current
            is_new_polarity = current_entry is None or current_entry.score * proposal.score <= 0
            if reduces_loss and net_fixed_count == 0 and suggestion.is_general and is_new_polarity:
                neutral_suggestions.append(suggestion)
            failure_count += 1
            if failure_count > MAX_FAILED_CANDIDATES:
                break
        yield from neutral_suggestions

    def _measure_proposal(self, scored_texts: ScoredTexts, proposal: _Proposal, layer: int) -> Suggestion:
        """Apply `proposal` to the lexicon of `scored_texts` in `layer`, rescore the texts, and return the result."""
        current, template, _gain_weight = proposal.entry
        score, reference_score = proposal.score, proposal.entry.find_reference_score()
        snapshot = scored_texts.matcher.snapshot
        key = current.key if current else snapshot.generate_unique_key(template.kind, template.term)
        entry = replace(replace_score(template, score), key=key, layer=layer)
        # An emotion implies a polarity, so it is cleared if the new score is 0 or opposes the old or reference score.
        if score * (current or entry).score <= 0 or (reference_score or score) * score < 0:
            entry = replace(entry, emotion="")
        rescored_texts = scored_texts.rescore_for_edits({key: entry})
        impact = Impact.from_scores(scored_texts.scores, rescored_texts.scores, self.true_signs, self.zero_rule)
        is_general = reference_score is not None and reference_score * score > 0 and abs(reference_score - score) <= 1
        return Suggestion(Edit(current, entry), proposal.review_count, impact, is_general, rescored_texts)

    def _compute_total_loss(self, scores: np.ndarray) -> float:
        """Return the weighted sum of the losses of all texts, for total `scores` of shape (text_count,)."""
        return float(self.sample_weights @ _compute_losses(self.true_signs * scores))

    def _iter_families(self, scored_texts: ScoredTexts) -> Iterator[_CandidateFamily]:
        """Yield the existing entries, the new words and, if the preset matches phrases, the new word pairs."""
        group_ids = scored_texts.occurrences.group_ids.take(self.candidates.token_indices)
        yield self._build_existing_entry_family(scored_texts, group_ids)
        yield self._build_new_word_family(scored_texts, group_ids)
        if Rule.PHRASES in scored_texts.matcher.preset.rules:
            yield self._build_new_pair_family(scored_texts)

    def _build_existing_entry_family(self, scored_texts: ScoredTexts, group_ids: np.ndarray) -> _CandidateFamily:
        """Return the occurrences of the entries whose score could change. A candidate id is a group id.

        `group_ids` holds `scored_texts.occurrences.group_ids` at each of `candidates.token_indices`.
        """
        occurrences, entries = scored_texts.occurrences, scored_texts.matcher.snapshot.entries
        keys_by_group = list(occurrences.group_id_by_keys)

        def build_entry(group_id: int) -> _CandidateEntry:
            entry = entries[keys_by_group[group_id][0]]
            return _CandidateEntry(current=entry, template=entry, gain_weight=1)

        # A group of several entries scores their mean, and a group can outlast the deletion of its entry.
        is_editable = np.array(
            [
                len(keys) == 1 and keys[0] in entries and entries[keys[0]].kind != Kind.EXPECTED
                for keys in keys_by_group
            ],
            bool,
        )
        positions = np.flatnonzero(group_ids >= 0)
        positions = positions[is_editable.take(group_ids[positions])]
        token_indices = self.candidates.token_indices[positions]
        return _CandidateFamily(
            candidate_ids=group_ids[positions],
            text_indices=scored_texts.tokens.text_indices.take(token_indices),
            multipliers=occurrences.multipliers.take(token_indices),
            contributions=occurrences.contributions.take(token_indices),
            build_entry=build_entry,
        )

    def _build_new_word_family(self, scored_texts: ScoredTexts, group_ids: np.ndarray) -> _CandidateFamily:
        """Return the occurrences of the lemmas that the lexicon lacks. A candidate id is a lemma id.

        `group_ids` holds `scored_texts.occurrences.group_ids` at each of `candidates.token_indices`.
        """
        candidates = self.candidates

        def build_entry(lemma_id: int) -> _CandidateEntry:
            gain_weight = UNKNOWN_WORD_WEIGHT
            if lemma_id < candidates.reference_lemma_count:
                gain_weight = REFERENCE_WORD_WEIGHT
            elif candidates.topic_fractions[lemma_id] >= MIN_TOPIC_FRACTION:
                gain_weight = TOPIC_WORD_WEIGHT
            return _CandidateEntry(None, candidates.build_word_entry(lemma_id), gain_weight)

        # A word that matches only through a stemmer's stem can also get an entry of its own.
        is_stem_match = (scored_texts.vocabulary.attributes["flags"].take(candidates.word_ids) & BY_STEM) != 0
        is_new_word = (group_ids == UNKNOWN) | is_stem_match
        # A reference phrase is new unless its first token or the next, found by rolling, continues a matched phrase.
        is_inside_phrase = group_ids == INSIDE_PHRASE
        is_new_phrase = ~is_inside_phrase & ~np.roll(is_inside_phrase, -1)
        is_new = np.where(candidates.span_lengths > 1, is_new_phrase, is_new_word)
        positions = np.flatnonzero(is_new & (candidates.lemma_ids != NO_INDEX) & (candidates.multipliers != 0))

        # A phrase replaces the contributions of all its tokens, whose sum is a difference of two prefix sums.
        token_contributions = scored_texts.occurrences.contributions.take(candidates.token_indices)
        prefix_sums = np.concatenate(([0], np.cumsum(token_contributions, dtype=float)))
        return _CandidateFamily(
            candidate_ids=candidates.lemma_ids[positions],
            text_indices=scored_texts.tokens.text_indices.take(candidates.token_indices[positions]),
            multipliers=candidates.multipliers[positions],
            contributions=prefix_sums[positions + candidates.span_lengths[positions]] - prefix_sums[positions],
            build_entry=build_entry,
        )

    def _build_new_pair_family(self, scored_texts: ScoredTexts) -> _CandidateFamily:
        """Return the occurrences of the word pairs that overlap no matched phrase. A candidate id is a pair id."""
        candidates, occurrences = self.candidates, scored_texts.occurrences

        def build_entry(pair_id: int) -> _CandidateEntry:
            return _CandidateEntry(None, candidates.build_pair_entry(pair_id), TOPIC_WORD_WEIGHT)

        # If the token after the pair continues a phrase, that phrase includes the pair's second token.
        starts = candidates.pair_token_indices
        next_indices = np.minimum(starts + 2, len(occurrences.group_ids) - 1)
        overlaps_phrase = np.logical_or.reduce(
            [occurrences.group_ids.take(indices) == INSIDE_PHRASE for indices in (starts, starts + 1, next_indices)]
        )
        starts = starts[~overlaps_phrase]
        return _CandidateFamily(
            candidate_ids=candidates.pair_ids[~overlaps_phrase],
            text_indices=scored_texts.tokens.text_indices.take(starts),
            multipliers=np.ones(len(starts)),
            contributions=occurrences.contributions.take(starts) + occurrences.contributions.take(starts + 1),
            build_entry=build_entry,
        )

    def _iter_proposals(self, scored_texts: ScoredTexts, family: _CandidateFamily) -> Iterator[_Proposal]:
        """Yield the best plausible score for each shortlisted candidate of `family`, if its utility is positive."""
        if not len(family.candidate_ids):
            return
        shortlist = self._select_shortlist(scored_texts.scores, family)
        estimates = self._estimate_gains(scored_texts, family, shortlist)
        rows = zip(
            shortlist.tolist(),
            estimates.gains,
            estimates.review_counts.tolist(),
            estimates.label_signs.tolist(),
            strict=True,
        )
        for candidate_id, gains, review_count, label_sign in rows:
            if review_count >= MIN_REVIEW_COUNT and gains.max() > SCORE_CHANGE_PENALTY:
                entry = family.build_entry(candidate_id)
                utilities = _compute_utilities(gains, entry, label_sign)
                if utilities.max() > 0:
                    score = int(CANDIDATE_SCORES[utilities.argmax()])
                    yield _Proposal(float(utilities.max()), entry, score, review_count)

    def _select_shortlist(self, scores: np.ndarray, family: _CandidateFamily) -> np.ndarray:
        """Return the ids of up to SHORTLIST_SIZE candidates of `family`, in descending order of approximate gain.

        `scores` holds the current total scores, with shape (text_count,).
        """
        # By text: the first derivative of the weighted loss with respect to the total score, and an approximation of
        # the second, both up to a constant factor.
        probabilities = _compute_probabilities(self.true_signs * scores)
        text_gradients = (
            self.sample_weights * self.true_signs * probabilities * (1 - probabilities) / (probabilities + LABEL_NOISE)
        )
        text_curvatures = self.sample_weights * probabilities * (1 - probabilities)
        # By candidate: the same with respect to the candidate's score, as sums over its occurrences.
        gradients = np.bincount(family.candidate_ids, family.multipliers * text_gradients.take(family.text_indices))
        curvatures = np.bincount(family.candidate_ids, text_curvatures.take(family.text_indices))
        is_frequent = np.bincount(family.candidate_ids) >= MIN_REVIEW_COUNT
        # This is proportional to the gain of one Newton step. Adding 1 regularises the rare candidates.
        approximate_gains = gradients**2 / (curvatures + 1) * is_frequent
        shortlist = np.argsort(-approximate_gains, kind="stable")[:SHORTLIST_SIZE]
        return shortlist[approximate_gains[shortlist] > 0]

    def _estimate_gains(self, scored_texts: ScoredTexts, family: _CandidateFamily, shortlist: np.ndarray) -> _Estimates:
        """Estimate the reduction in loss for each candidate id in `shortlist`, at each of CANDIDATE_SCORES.

        No text is rescored. A text's new total is assumed to be its current total, minus the contributions that the
        candidate replaces, plus the candidate's score times the multipliers of its occurrences.
        """
        text_count = len(scored_texts.scores)
        row_by_candidate = np.full(family.candidate_ids.max() + 1, NO_INDEX)
        row_by_candidate[shortlist] = np.arange(len(shortlist))
        occurrence_rows = row_by_candidate.take(family.candidate_ids)
        positions = np.flatnonzero(occurrence_rows != NO_INDEX)

        # The loss is not linear, so all occurrences of a candidate in one text are first merged into one pair of a
        # shortlist row and a text. Encoding the pair as an integer lets `np.unique` group them.
        pair_codes = occurrence_rows[positions] * text_count + family.text_indices[positions]
        distinct_codes, pair_indices = np.unique(pair_codes, return_inverse=True)
        multipliers = family.multipliers[positions]

        # These arrays have one item per pair, and `np.bincount(rows, values)` sums such an array by candidate.
        rows, text_indices = np.divmod(distinct_codes, text_count)
        plain_multipliers = np.bincount(pair_indices, multipliers.clip(0))
        negated_multipliers = np.bincount(pair_indices, multipliers.clip(None, 0))
        praise_factors, complaint_factors = _compute_score_factors(
            plain_multipliers, negated_multipliers, scored_texts.matcher.preset
        )
        current_scores = scored_texts.scores[text_indices]
        remaining_scores = current_scores - np.bincount(pair_indices, family.contributions[positions])
        true_signs, weights = self.true_signs[text_indices], self.sample_weights[text_indices]

        def sum_losses(total_scores: np.ndarray) -> np.ndarray:
            return np.bincount(rows, weights * _compute_losses(true_signs * total_scores))

        current_losses = sum_losses(current_scores)
        gains = [
            current_losses - sum_losses(remaining_scores + score * (praise_factors if score > 0 else complaint_factors))
            for score in CANDIDATE_SCORES
        ]
        # A text favours the sign of its label for the candidate, or the opposite sign if the candidate is negated.
        favoured_signs = true_signs * np.sign(plain_multipliers + negated_multipliers)
        label_signs = _compute_supported_signs(
            np.bincount(rows, weights * (favoured_signs == POSITIVE)),
            np.bincount(rows, weights * (favoured_signs == NEGATIVE)),
        )
        return _Estimates(np.column_stack(gains), np.bincount(rows), label_signs)


def _compute_score_factors(
    plain_multipliers: np.ndarray, negated_multipliers: np.ndarray, preset: Preset
) -> tuple[np.ndarray, np.ndarray]:
    """Return the factors that convert a positive score, and a negative score, into a contribution to a text's total.

    The arguments are the sums of a candidate's positive and of its negative context multipliers in each text. The two
    results differ because `preset` may weight a negative contribution more, and a negated complaint less.
    """
    complaint_factor = COMPLAINT_FACTOR if Rule.COMPLAINT_WEIGHTING in preset.rules else 1
    praise_factors = plain_multipliers + negated_multipliers * complaint_factor
    complaint_factors = plain_multipliers * complaint_factor - negated_multipliers * preset.negated_complaint
    return praise_factors, complaint_factors


def _compute_supported_signs(positive_weights: np.ndarray, negative_weights: np.ndarray) -> np.ndarray:
    """Return the sign that a clear majority of each candidate's texts favours, or 0, as is usual for a topic word.

    The arguments are the total weights of the texts that favour each sign, with one item per candidate.
    """
    differences = positive_weights - negative_weights
    totals = np.maximum(positive_weights + negative_weights, 1)
    # The majority exceeds half of the total by |difference| / 2, and its standard error is at most sqrt(total) / 2.
    min_excess = abs(differences) / 2 - CONFIDENCE_Z_SCORE * np.sqrt(totals) / 2
    return np.sign(differences) * (0.5 + min_excess / totals >= MIN_CLASS_FRACTION)


def _compute_utilities(gains: np.ndarray, entry: _CandidateEntry, label_sign: float) -> np.ndarray:
    """Return the weighted `gains` minus the penalties, with 0 for the current score and for any implausible score.

    `gains` and the result are indexed like CANDIDATE_SCORES. `label_sign` is the sign that the labels support, or 0.
    """
    scores = CANDIDATE_SCORES
    current_score = entry.current.score if entry.current else 0
    reference_score = entry.find_reference_score()
    utilities = gains * entry.gain_weight - SCORE_CHANGE_PENALTY * abs(scores - current_score)

    # A score of 0 is always plausible, and so is a moderate score with the sign that the labels support.
    max_magnitude = 2 if entry.gain_weight <= TOPIC_WORD_WEIGHT or reference_score else 3
    is_plausible = (scores == 0) | ((scores * label_sign > 0) & (abs(scores) <= max_magnitude))
    # The current score may be weakened, or strengthened by 1 if the labels support its sign.
    max_current_magnitude = abs(current_score) + (current_score * label_sign > 0)
    is_plausible |= (scores * current_score > 0) & (abs(scores) <= max_current_magnitude)

    if reference_score == 0:  # a function word
        is_plausible = scores == 0
    elif reference_score is not None:
        # An existing entry is penalised only for the change in its deviation, so moving closer is rewarded.
        current_deviation = (current_score - reference_score) ** 2 if entry.current else 0
        utilities -= REFERENCE_DEVIATION_PENALTY * ((scores - reference_score) ** 2 - current_deviation)
        is_plausible |= (scores * reference_score > 0) & (abs(scores - reference_score) <= 1)
    return np.where(is_plausible & (scores != current_score), utilities, 0)


def _compute_probabilities(margins: np.ndarray) -> np.ndarray:
    """Return the logistic probability of the true label for each margin, which is a total score times the true sign."""
    return 1 / (1 + np.exp(-np.clip(margins / LOGIT_SCALE, -30, 30)))  # clipping prevents overflow in `exp`


def _compute_losses(margins: np.ndarray) -> np.ndarray:
    """Return the bounded logistic loss for each margin, which is a total score times the true sign."""
    return -np.log(_compute_probabilities(margins) + LABEL_NOISE)

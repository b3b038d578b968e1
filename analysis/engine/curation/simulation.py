"""The method `curated`: measure the effect of accepting the top suggestions, on texts that did not produce them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis.engine.contract import MethodInput, MethodResult, convert_signs_to_labels
from analysis.engine.curation.ranking import EditRanker, Suggestion
from analysis.engine.evaluation.folds import SplitPlan
from analysis.engine.evaluation.metrics import compute_binary_metrics
from analysis.engine.evaluation.reports import MethodReport
from analysis.engine.scoring.incremental import ScoredTexts, predict_signs

MAX_REPORTED_EDITS = 50


def iter_greedy_suggestions(
    scored_texts: ScoredTexts, true_signs: np.ndarray, zero_rule: str, max_edits: int
) -> Iterator[Suggestion]:
    """Yield up to `max_edits` suggestions, each ranked first once all the previous ones have been accepted.

    `true_signs` has shape (text_count,), and is UNDECIDED for the texts to ignore. No term is edited twice.
    """
    top_layer = max(entry.layer for entry in scored_texts.matcher.snapshot.entries.values())
    ranker = EditRanker(scored_texts, true_signs, zero_rule)
    edited_subjects: set[str] = set()
    for _ in range(max_edits):
        suggestion = next(ranker.iter_suggestions(scored_texts, edited_subjects, top_layer), None)
        if suggestion is None:
            return
        scored_texts = suggestion.rescored_texts
        edited_subjects.add(suggestion.subject)
        yield suggestion


def run_curated(method_input: MethodInput, *, edits: int, zero: str, **split_settings: Any) -> MethodResult:
    """For each split, accept up to `edits` suggestions from the training set, then predict the test set.

    `zero` is the zero rule, and `split_settings` are the fields of `SplitPlan`. The report has the accuracy after each
    number of edits, and the edits that the most folds accepted.
    """
    true_signs = method_input.true_signs
    initial = ScoredTexts(method_input.tokens, method_input.matcher)
    splits = SplitPlan(**split_settings).build_splits(
        convert_signs_to_labels(true_signs), method_input.duplicate_keys, method_input.test_mask, method_input.seed
    )
    # Row n has each text's predicted sign after n edits, from the fold that tested it. Untested texts stay UNDECIDED.
    signs_by_edit_count = np.zeros((edits + 1, len(true_signs)), np.int8)
    scores = initial.scores.copy()
    fold_counts: Counter[tuple[str, int | None, int]] = Counter()  # by (term, previous score, new score)
    for fold_index, (train_indices, test_indices) in enumerate(splits):
        training_signs = np.zeros_like(true_signs)
        training_signs[train_indices] = true_signs[train_indices]
        signs_by_edit_count[:, test_indices] = predict_signs(initial.scores[test_indices], zero)
        for edit_count, suggestion in enumerate(iter_greedy_suggestions(initial, training_signs, zero, edits), 1):
            method_input.progress((fold_index + edit_count / edits) / len(splits))
            previous_entry, entry = suggestion.edit.before, suggestion.edit.entry
            fold_counts[entry.term, previous_entry.score if previous_entry else None, entry.score] += 1
            scores[test_indices] = suggestion.rescored_texts.scores[test_indices]
            # The later rows are filled too, because the fold may have fewer than `edits` suggestions.
            signs_by_edit_count[edit_count:, test_indices] = predict_signs(scores[test_indices], zero)
    report: MethodReport = {
        "curve": [compute_binary_metrics(true_signs, signs)["accuracy"] for signs in signs_by_edit_count],
        "edits": [
            {"term": term, "was": previous_score, "now": score, "folds": fold_count}
            for (term, previous_score, score), fold_count in fold_counts.most_common(MAX_REPORTED_EDITS)
        ],
    }
    return MethodResult(signs_by_edit_count[-1], np.full(len(true_signs), "curated"), report, scores)

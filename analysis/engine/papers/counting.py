"""The methods that count terms and ignore the magnitude of their scores: `majority` and `ordinal`."""

from dataclasses import replace

import numpy as np

from analysis.engine.contract import MethodInput, MethodResult
from analysis.engine.evaluation.metrics import compute_roc_curves
from analysis.engine.evaluation.reports import MethodReport
from analysis.engine.papers.hybrid import build_metrics_table, build_zero_rule_table
from analysis.engine.papers.ordinal import count_ordinal_classes
from analysis.engine.presets import ORDINAL, ORDINAL_REVIEW, Preset, Rule
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.scoring.features import NEGATIVE_COUNT_COLUMN, POSITIVE_COUNT_COLUMN, TOTAL_SCORE_COLUMN
from analysis.engine.scoring.incremental import POSITIVE, UNDECIDED, predict_signs
from analysis.engine.scoring.matching import Matcher
from arsa_site.core.messages import gettext_noop as _

ORDINAL_PRESETS = {"clause": ORDINAL, "review": ORDINAL_REVIEW}  # by the value of the setting "scope"
# The ordinal paper's baseline, which sums +1 or -1 per term without regard to context.
PLAIN_SUM_PRESET = replace(
    ORDINAL.disable_rules(Rule.NEGATION, Rule.INTENSIFIERS, Rule.NEGATIVE_WINS_CLAUSE), name="plain"
)


def compute_term_count_difference(analysed_texts: AnalysedTexts) -> np.ndarray:
    """Return each text's number of positive terms minus its number of negative terms, with shape (text_count,)."""
    features = analysed_texts.features
    return features[:, POSITIVE_COUNT_COLUMN] - features[:, NEGATIVE_COUNT_COLUMN]


def run_majority(method_input: MethodInput, *, zero: str) -> MethodResult:
    """Predict the polarity that has more terms in each text. The zero rule `zero` decides ties."""
    scores = compute_term_count_difference(method_input.analysed_texts)
    report: MethodReport = {"tables": {"majority": build_zero_rule_table(method_input, scores)}}
    return MethodResult(predict_signs(scores, zero), np.full(len(scores), "lexicon"), report, scores)


def run_ordinal(method_input: MethodInput, *, scope: str, zero: str) -> MethodResult:
    """Predict by the ordinal paper's rules, and report their metrics next to those of the plain sum.

    `scope` is a key of ORDINAL_PRESETS, and `zero` is the zero rule.
    """
    ordinal_scores = _score_with_preset(method_input, ORDINAL_PRESETS[scope])
    scores_by_name = {
        _("Ordinal rules"): ordinal_scores,
        _("Plain sum"): _score_with_preset(method_input, PLAIN_SUM_PRESET),
    }
    signs_by_name = {name: predict_signs(scores, zero) for name, scores in scores_by_name.items()}
    is_labelled = method_input.true_signs != UNDECIDED
    is_positive = method_input.true_signs[is_labelled] == POSITIVE
    roc_inputs = {name: (is_positive, scores[is_labelled]) for name, scores in scores_by_name.items()}
    report: MethodReport = {
        "tables": {"ordinal": build_metrics_table(method_input, signs_by_name)},
        "roc": compute_roc_curves(roc_inputs),
        "ordinal_classes": count_ordinal_classes(ordinal_scores.tolist()),
    }
    decided_by = np.full(len(ordinal_scores), "lexicon")
    return MethodResult(predict_signs(ordinal_scores, zero), decided_by, report, ordinal_scores)


def _score_with_preset(method_input: MethodInput, preset: Preset) -> np.ndarray:
    """Return the total scores, of shape (text_count,), with the input's lexicon but with `preset`."""
    matcher = Matcher(method_input.matcher.snapshot, preset)
    return AnalysedTexts(method_input.tokens, matcher).features[:, TOTAL_SCORE_COLUMN]

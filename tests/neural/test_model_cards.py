"""Warnings about the corpora that a pretrained model's card lists."""

import numpy as np
import pytest

from analysis.engine.neural import hub, model_cards
from tests.neural.mock_hub import SAFETENSORS_MODEL_FILES, write_model_files


@pytest.mark.parametrize(
    ("card", "source_name", "expected"),
    [
        ("We used the [ASTD](a), [ArSAS](b) and SemEval datasets.", "astd-train", ["ASTD"]),
        ("We used the [ASTD](a), [ArSAS](b) and SemEval datasets.", "ArSarcasm-v2 test", ["ASTD, SemEval"]),
        ("We used the [ASTD](a), [ArSAS](b) and SemEval datasets.", "MASC software", []),
        ("It is hard, and masculine forms are harder.", "HARD and MASC", []),
        ("---\ndatasets:\n- owner/shop_reviews\n---\nA model.", "Shop reviews", ["owner/shop_reviews"]),
        ("---\ndatasets: [\n---\nFor shop reviews.", "Shop reviews", []),
    ],
)
def test_a_card_that_lists_the_evaluated_corpus_causes_a_warning(tmp_path, card, source_name, expected):
    model = hub.fetch_model(write_model_files(tmp_path, SAFETENSORS_MODEL_FILES | {"README.md": card}))
    warnings = model_cards.build_overlap_warnings(model, [source_name], np.arange(3))
    assert [warning.values["corpora"] for warning in warnings] == expected

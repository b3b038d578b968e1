"""The conversion of total scores to signs. `test_properties` covers incremental rescoring."""

import numpy as np
import pytest

from analysis.engine.scoring.incremental import predict_signs


@pytest.mark.parametrize(("zero_rule", "expected_sign"), [("C1", 1), ("C2", -1), ("C3", 0)])
def test_the_zero_rule_decides_only_a_score_of_zero(zero_rule, expected_sign):
    assert predict_signs(np.array([2, 0, -2]), zero_rule).tolist() == [1, expected_sign, -1]

"""Feature selection."""

import numpy as np
import pytest
from scipy import sparse

from analysis.engine.learning.selection import compute_information_gain


def test_information_gain_matches_quinlans_example_for_wind():
    is_windy, classes = np.repeat([[0, 1], [0, 0], [1, 1], [1, 0]], [6, 2, 3, 3], axis=0).T
    assert compute_information_gain(sparse.csr_array(is_windy[:, None]), classes) == pytest.approx([0.048], abs=0.001)

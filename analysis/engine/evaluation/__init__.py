"""Train/test splits, metrics, and the evaluation of any method."""

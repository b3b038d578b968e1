"""Explanations of predictions: breakdowns, error attribution, keywords and token weights."""

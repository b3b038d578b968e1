"""Suggested lexicon edits for a dataset, and the history of the lexicon's accuracy on it."""

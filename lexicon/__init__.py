"""Sentiment lexicons: their entries, checks, revision history and releases."""

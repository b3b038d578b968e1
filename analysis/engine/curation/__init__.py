"""Rank possible lexicon edits, and the reviews to label next."""

"""Template filters for the lexicon pages."""

"""The lexicon app's management commands and their input handling."""

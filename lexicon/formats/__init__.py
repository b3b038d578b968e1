"""The columns of lexicon files, their reader, and the built-in lexicons."""

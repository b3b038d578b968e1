"""Normalise, tokenise, segment and stem Arabic text. This package does not import Django."""

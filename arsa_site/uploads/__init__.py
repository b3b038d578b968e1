"""Temporary storage of a file between its upload and its import."""

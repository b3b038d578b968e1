"""The template filters of the annotation app."""

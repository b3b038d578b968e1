"""The commands of the annotation app, and their shared options."""

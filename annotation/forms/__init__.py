"""The forms of datasets and campaigns."""

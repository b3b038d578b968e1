"""The pages of datasets and campaigns."""

"""The `arsa` commands for datasets, corpora and agreement."""

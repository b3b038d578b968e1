"""The REST API of datasets and campaigns."""

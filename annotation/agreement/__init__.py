"""Statistics of agreement among annotators. This package does not import Django."""

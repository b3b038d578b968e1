"""Errors, messages, progress reporting, caches and hooks. This package does not import Django."""

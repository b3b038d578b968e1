"""Exports and releases of datasets."""

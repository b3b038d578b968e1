"""Filters, splits, duplicates and label schemes of datasets."""

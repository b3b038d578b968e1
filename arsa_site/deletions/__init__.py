"""Soft deletion of datasets and lexicons: they are hidden, can be restored for 30 days, and are then purged."""

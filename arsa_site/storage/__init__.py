"""Stored files, in a local directory or in S3."""

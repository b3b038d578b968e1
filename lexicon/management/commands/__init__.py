"""Commands that import, export and check lexicons."""

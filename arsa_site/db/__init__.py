"""Bulk writes, locks, custom fields and schema upgrades, for SQLite and PostgreSQL."""

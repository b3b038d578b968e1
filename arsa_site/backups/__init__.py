"""Write and restore backup archives, which are portable between SQLite and PostgreSQL and between releases."""

"""The audit log of exports, backups, deletions and changes to accounts."""

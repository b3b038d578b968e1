"""Users, roles and one-time links."""

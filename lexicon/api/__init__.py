"""REST API endpoints for lexicons."""

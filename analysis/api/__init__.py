"""The REST API for runs, models, suggestions and scoring."""

"""The template tags and filters of the analysis pages."""

"""The forms of the analysis pages. The API uses some of them to validate its input."""

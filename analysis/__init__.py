"""The app that applies lexicons and models to datasets: runs, score breakdowns, suggestions and the home page."""

"""The pages and panels for runs, models, score breakdowns and suggestions, and the home page."""

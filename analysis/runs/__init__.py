"""Runs: executing a method on a dataset, and storing, exploring and exporting its predictions."""

"""Datasets, their reviews, and the campaigns that label them."""

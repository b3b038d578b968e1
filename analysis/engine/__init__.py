"""Scoring, classification, evaluation and lexicon curation, independent of Django.

`methods` registers every method, `contract` defines a method's input and result, and `estimators` exposes the methods
as scikit-learn estimators. The package `scoring` is the lexicon scorer on which they build.
"""

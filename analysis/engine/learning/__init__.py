"""The methods as scikit-learn estimators, with their features, validation and storage.

Importing an estimator imports scikit-learn, which is slow, so the site imports these modules only when it needs them.
"""

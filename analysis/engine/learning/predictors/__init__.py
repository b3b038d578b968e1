"""Predictors that compute from plain arrays, with NumPy and SciPy alone.

They replace the fitted scikit-learn objects in a loaded model, and have the methods and attributes of scikit-learn's
public interface that ARSA's learners use. docs/model-files.md specifies each one's state.
"""

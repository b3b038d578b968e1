"""The published lexicon methods, and each paper's settings and reported accuracies."""

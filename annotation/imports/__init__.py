"""Import reviews, labels and public corpora, and undo imports."""

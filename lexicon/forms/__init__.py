"""Django forms for lexicons and their entries."""

"""Checks that flag problems in a lexicon. To add one, subclass `flags.Check` and list it in `findings.CHECKS`."""

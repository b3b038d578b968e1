"""Configuration from the environment, and the locations of ARSA's files."""

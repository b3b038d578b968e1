"""The base class of all `arsa` commands, and the commands that serve, back up and restore an installation."""

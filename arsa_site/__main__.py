"""Run the `arsa` command as `python -m arsa_site`."""

from arsa_site.cli import main

main()

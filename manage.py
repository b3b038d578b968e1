#!/usr/bin/env python
"""Run the `arsa` command under Django's conventional script name."""

from arsa_site.cli import main

if __name__ == "__main__":
    main()

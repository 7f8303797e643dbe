#!/usr/bin/env python
"""The `mir` command, for use from a checkout."""

from mir_web.cli import main

if __name__ == "__main__":
    main()

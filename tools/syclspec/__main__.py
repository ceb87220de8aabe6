"""`python -m syclspec`."""

from syclspec.cli import main

main()

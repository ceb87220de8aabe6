"""The error that stops a command because of what it was given."""


class UsageError(Exception):
    """The job could not be done. The command line shows the message alone, and exits with status 2."""

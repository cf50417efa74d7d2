"""Errors that the user can fix. The command line prints them without a traceback."""


class SphinxError(Exception):
    """The job failed. The message names the cause and the fix."""

    exit_code = 1


class InputError(SphinxError):
    """A flag, file or bot that cannot be used."""

    exit_code = 2

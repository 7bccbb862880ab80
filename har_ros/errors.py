"""The one exception that is meant for users' eyes."""


class HarError(Exception):
    """Bad input. The message names the cause in one line, and the remedy where there is one."""

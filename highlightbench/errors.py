"""The error that the command line prints as one message, with no traceback."""


class InputError(ValueError):
    """Something that the user gave or must install is wrong. The message names the cause and the fix."""

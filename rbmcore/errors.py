"""The error that is meant for the user's eyes."""


class InputError(ValueError):
    """Bad settings, data or files. The message is one plain-text line: the cause, then what to do."""

"""The one exception that users see as a message instead of a traceback."""


class InputError(ValueError):
    """Something that the user can put right. The message names the cause."""

"""The errors a user is meant to read."""


class InputError(ValueError):
    """A file, argument or table cannot be used. The message names the cause and the way out.

    It writes a keyword in backticks, as Python, and the command line shows its option instead.
    """


class Unsupported(InputError):
    """The data is readable, but cannot support this analysis. In a book, the chapter's page says why."""


class BuildError(RuntimeError):
    """A chapter or the site failed. The message names the chapter."""

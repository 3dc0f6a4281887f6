class SheetError(ValueError):
    """A file that cannot be read as a table at all."""


class EncodingError(SheetError):
    """Text that another encoding may make readable."""

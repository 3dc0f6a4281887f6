class Undelivered(Exception):
    """The other end did not take a message. The text goes into the delivery log."""

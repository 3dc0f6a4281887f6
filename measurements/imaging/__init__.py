"""A file's bytes to an upright film with square pixels, and the facts in its header."""

"""Whole records: import, merge, export and erase."""

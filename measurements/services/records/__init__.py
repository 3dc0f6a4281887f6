"""A patient's or the clinic's whole record: import, merge, export, erase and backup."""

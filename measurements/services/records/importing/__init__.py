"""The steps of a history import: whose each row is, what is new in it, and storing that."""

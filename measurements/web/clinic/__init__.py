"""The clinic's day: the worklist, the lists and the visit."""

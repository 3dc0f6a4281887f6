"""Measurements of speed and of the rules, run by hand from a checkout."""

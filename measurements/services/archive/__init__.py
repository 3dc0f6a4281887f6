"""Keeping what other systems hold true, and fetching earlier films from the archive."""

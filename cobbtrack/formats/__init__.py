"""Dates as the site writes them: with the month in letters, so that no reader can mistake it for the day."""

"""The whole clinic as CSV files."""

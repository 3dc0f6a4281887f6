"""A clinic's spreadsheets, read into checked rows. Nothing here needs the database."""

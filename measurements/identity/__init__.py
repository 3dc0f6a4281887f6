"""Whether two names, numbers and birth dates are one person's. Pure: no database."""

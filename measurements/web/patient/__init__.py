"""One patient's page, and what is printed from it."""

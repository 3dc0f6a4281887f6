"""A film once it is filed: measured, signed off and put right."""

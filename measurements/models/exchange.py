"""What was sent to an archive, and what was asked of it."""

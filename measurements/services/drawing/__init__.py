"""From what a surgeon drew to a version, and what that version changed."""

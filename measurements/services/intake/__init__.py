"""The one way in: whose a film is, and how it was taken."""

"""The jobs that run without anyone waiting, and whether they are getting done."""

"""The pages: forms in, services called, templates out."""

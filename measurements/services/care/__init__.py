"""Treatments, growth, decisions and the lists that they feed."""

"""Evaluating a patient, and the life of the alerts that follow."""
